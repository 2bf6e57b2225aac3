/** Gives a claim its PersistentVolume. */
@NullMarked
package io.decant.local.claim;

import org.jspecify.annotations.NullMarked;
