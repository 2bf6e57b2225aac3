/** Disk formats, turned into extents. */
@NullMarked
package io.decant.worker.format;

import org.jspecify.annotations.NullMarked;
