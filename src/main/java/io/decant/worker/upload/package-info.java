/** Receives an image from the upload proxy. */
@NullMarked
package io.decant.worker.upload;

import org.jspecify.annotations.NullMarked;
