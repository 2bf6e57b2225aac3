/** The provisioner {@code decant.io/local} and its plugins; see docs/provisioning.md. */
@NullMarked
package io.decant.provision;

import org.jspecify.annotations.NullMarked;
