/** Keeps one copy of a source on each node that lacks it, for the clones there to share. */
@NullMarked
package io.decant.transfer.nodecopy;

import org.jspecify.annotations.NullMarked;
