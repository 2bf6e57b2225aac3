/** The admission webhooks. */
@NullMarked
package io.decant.web.admission;

import org.jspecify.annotations.NullMarked;
