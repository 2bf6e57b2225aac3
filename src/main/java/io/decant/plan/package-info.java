/** The one pipeline: a request is planned, and its phases fill the claim. */
@NullMarked
package io.decant.plan;

import org.jspecify.annotations.NullMarked;
