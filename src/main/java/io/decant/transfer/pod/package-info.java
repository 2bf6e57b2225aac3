/** Builds worker pods, and supervises them. */
@NullMarked
package io.decant.transfer.pod;

import org.jspecify.annotations.NullMarked;
