/** Volumes being filled: the guard against overwriting, the writer and the checkpoint. */
@NullMarked
package io.decant.worker.sink;

import org.jspecify.annotations.NullMarked;
