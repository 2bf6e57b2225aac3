/**
 * Takes a volume from its claim, and replaces the claim with one that is bound to a chosen volume.
 */
@NullMarked
package io.decant.move.handover;

import org.jspecify.annotations.NullMarked;
