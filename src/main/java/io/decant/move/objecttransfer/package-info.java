/** ObjectTransfer: another namespace or name for a claim, with the same volume. */
@NullMarked
package io.decant.move.objecttransfer;

import org.jspecify.annotations.NullMarked;
