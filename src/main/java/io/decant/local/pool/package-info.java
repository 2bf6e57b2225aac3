/** Compares the nodes' pools with the cluster, and reports on them. */
@NullMarked
package io.decant.local.pool;

import org.jspecify.annotations.NullMarked;
