/** Gathers facts, and decides from them how a claim is filled. */
@NullMarked
package io.decant.transfer.plan;

import org.jspecify.annotations.NullMarked;
