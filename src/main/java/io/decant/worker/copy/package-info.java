/** Cloning a volume, within one pod or between two. */
@NullMarked
package io.decant.worker.copy;

import org.jspecify.annotations.NullMarked;
