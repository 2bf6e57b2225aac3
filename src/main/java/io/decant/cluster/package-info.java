/** The controller's view of the cluster and its only ways of changing it. */
@NullMarked
package io.decant.cluster;

import org.jspecify.annotations.NullMarked;
