/** What Prometheus is told. No label takes its values from a tenant's names. */
@NullMarked
package io.decant.metrics;

import org.jspecify.annotations.NullMarked;
