package io.decant.reconcile;

/** Reads what exists for a key and takes the next step. Passes for one key never overlap. */
@FunctionalInterface
public interface Reconciler {
  Outcome reconcile(Key key);
}
