/** Writes with preconditions, and the live reads that come before them. */
@NullMarked
package io.decant.kube.write;

import org.jspecify.annotations.NullMarked;
