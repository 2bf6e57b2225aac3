/** The byte sources that every stage reads, and the threads that work on them. */
@NullMarked
package io.decant.worker.io;

import org.jspecify.annotations.NullMarked;
