/** The pods, claims and snapshots that Decant makes for a while. */
@NullMarked
package io.decant.transfer.temporary;

import org.jspecify.annotations.NullMarked;
