/** Asking by annotations on a claim, which is then filled in place. */
@NullMarked
package io.decant.annotation;

import org.jspecify.annotations.NullMarked;
