/** The one pipeline: a request is planned, and its phases fill the claim. */
@NullMarked
package io.decant.transfer;

import org.jspecify.annotations.NullMarked;
