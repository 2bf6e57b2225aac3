package io.decant.plan;

import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.cluster.Digests;
import io.decant.cluster.View;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;

/** What a phase is given. Phases are shared between claims, so this holds all that is per claim. */
public record Work(Transfer transfer, Request request, Plan plan) {
  public PersistentVolumeClaim target() {
    return transfer.claim();
  }

  public View view() {
    return transfer.view();
  }

  public Owner owner() {
    String revision =
        Digests.of(transfer.ask().revision(), plan.strategy().map(Strategy::text).orElse(""));
    return new Owner(target(), revision, view());
  }

  /** Only for the phases of a clone. */
  public Origin.Stored source() {
    return (Origin.Stored) request.origin();
  }

  /** A temporary's name ends in the target's UID. It lives beside the source, if that is stored. */
  public Key temporary(String prefix) {
    String namespace =
        request.origin() instanceof Origin.Stored stored
            ? stored.key().namespace()
            : Meta.namespace(target());
    return new Key(namespace, prefix + Meta.uid(target()));
  }

  public Key key(Slot slot) {
    return switch (slot) {
      case TARGET -> Meta.key(target());
      case STAGING -> temporary(transfer.ask().cloning() ? "tmp-pvc-" : "prime-");
      case RESTORED -> temporary("tmp-source-pvc-");
    };
  }

  public Key snapshotKey() {
    return source().snapshot() ? source().key() : temporary("tmp-snapshot-");
  }
}
