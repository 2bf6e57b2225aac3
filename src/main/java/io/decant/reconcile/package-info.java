/** The keyed queue that owns all concurrency, and what a pass returns to it. */
@NullMarked
package io.decant.reconcile;

import org.jspecify.annotations.NullMarked;
