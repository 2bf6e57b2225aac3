/** The work queue, leadership, settings and the log. */
@NullMarked
package io.decant.runtime;

import org.jspecify.annotations.NullMarked;
