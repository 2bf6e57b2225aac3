/** Asking by a dataSourceRef, which keeps the claim unbound until its volume is complete. */
@NullMarked
package io.decant.populator;

import org.jspecify.annotations.NullMarked;
