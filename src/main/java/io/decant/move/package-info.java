/** VolumeMove: a claim's data goes to another node or class, under the same name. */
@NullMarked
package io.decant.move;

import org.jspecify.annotations.NullMarked;
