/** Starts the caches and the work queue, and pauses the queue when it may not run. */
@NullMarked
package io.decant.kube.manager;

import org.jspecify.annotations.NullMarked;
