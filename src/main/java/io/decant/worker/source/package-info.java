/** Fetching: HTTP, object stores and registries. */
@NullMarked
package io.decant.worker.source;

import org.jspecify.annotations.NullMarked;
