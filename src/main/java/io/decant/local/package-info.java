/** The provisioner of local volumes. */
@NullMarked
package io.decant.local;

import org.jspecify.annotations.NullMarked;
