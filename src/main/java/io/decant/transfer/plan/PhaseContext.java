package io.decant.transfer.plan;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.protocol.Job;
import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.status.Transfer;
import io.decant.transfer.temporary.TemporaryOwner;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;

/** What a phase is given. Phases are shared between claims, so this holds all that is per claim. */
public record PhaseContext(Transfer transfer, Request request, Plan plan, String ownNamespace) {
  public PersistentVolumeClaim target() {
    return transfer.claim();
  }

  public CacheView view() {
    return transfer.view();
  }

  public TemporaryOwner owner() {
    return transfer.owner();
  }

  public ClaimOptions options() {
    return ClaimOptions.of(target());
  }

  /** Only for the phases of a clone. */
  public Source.Stored source() {
    return (Source.Stored) request.source();
  }

  /**
   * A temporary's name ends in the target's UID. It lives beside the claim or snapshot that is
   * read, if any.
   */
  public Key temporary(String prefix) {
    String namespace =
        plan.usesNodeCopy()
            ? ownNamespace
            : request.source() instanceof Source.Stored stored
                ? stored.key().namespace()
                : Meta.namespace(target());
    return new Key(namespace, prefix + Meta.uid(target()));
  }

  public Key key(ClaimRole role) {
    return switch (role) {
      case TARGET -> Meta.key(target());
      case STAGING -> temporary(transfer.record().kind().stagingPrefix());
      case RESTORED -> temporary("tmp-source-pvc-");
    };
  }

  public Key snapshotKey() {
    return source().snapshot() ? source().key() : temporary("tmp-snapshot-");
  }

  public boolean servesMove() {
    return transfer.summary().adapter().way() == RequestAdapter.Way.MOVE;
  }

  /** Whether the target holds the copy that a move made ahead, and needs only what has changed. */
  public boolean updatesEarlierCopy() {
    return servesMove() && options().replace();
  }

  /** Whether the worker unpacks an archive and keeps its owners, for which it runs as root. */
  public boolean unpacksWithOwners() {
    return request().content() == Job.Content.ARCHIVE && options().preserveOwnership();
  }
}
