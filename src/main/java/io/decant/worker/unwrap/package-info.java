/** Compression and archives, peeled off until a disk or a tree is left. */
@NullMarked
package io.decant.worker.unwrap;

import org.jspecify.annotations.NullMarked;
