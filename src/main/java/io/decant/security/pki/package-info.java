/** The signing key, certificate authorities and certificates. */
@NullMarked
package io.decant.security.pki;

import org.jspecify.annotations.NullMarked;
