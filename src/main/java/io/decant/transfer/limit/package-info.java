/** Queues transfers fairly while too many run. */
@NullMarked
package io.decant.transfer.limit;

import org.jspecify.annotations.NullMarked;
