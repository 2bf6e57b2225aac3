package io.decant.runtime;

import io.decant.api.Key;
import io.decant.reconcile.Outcome;

/** Reads what exists for a key and takes the next step. Passes for one key never overlap. */
@FunctionalInterface
public interface Reconciler {
  Outcome reconcile(Key key);
}
