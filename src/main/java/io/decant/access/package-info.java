/** Who may ask for what, and the keys and certificates that prove it. */
@NullMarked
package io.decant.access;

import org.jspecify.annotations.NullMarked;
