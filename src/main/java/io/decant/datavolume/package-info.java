/** DataVolumes: their claims, their sizes and their status. */
@NullMarked
package io.decant.datavolume;

import org.jspecify.annotations.NullMarked;
