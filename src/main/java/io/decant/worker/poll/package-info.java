/** Finds which version of an image a server has, without fetching the image. */
@NullMarked
package io.decant.worker.poll;

import org.jspecify.annotations.NullMarked;
