/** Who a caller is, and what they may do. */
@NullMarked
package io.decant.security;

import org.jspecify.annotations.NullMarked;
