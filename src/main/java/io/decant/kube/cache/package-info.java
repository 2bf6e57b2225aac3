/** Informers, and the caches that they keep. */
@NullMarked
package io.decant.kube.cache;

import org.jspecify.annotations.NullMarked;
