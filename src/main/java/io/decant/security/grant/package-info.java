/** The admission check, and the signed grants that it leaves on requests. */
@NullMarked
package io.decant.security.grant;

import org.jspecify.annotations.NullMarked;
