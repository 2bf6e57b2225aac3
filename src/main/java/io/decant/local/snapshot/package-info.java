/** Snapshots of the volumes of Decant's CSI driver. */
@NullMarked
package io.decant.local.snapshot;

import org.jspecify.annotations.NullMarked;
