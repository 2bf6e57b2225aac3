/** Publishes, expands and reclaims the storage behind a PersistentVolume. */
@NullMarked
package io.decant.local.volume;

import org.jspecify.annotations.NullMarked;
