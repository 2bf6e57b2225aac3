/** NodeDrain: a VolumeMove for every local volume of a node. */
@NullMarked
package io.decant.move.drain;

import org.jspecify.annotations.NullMarked;
