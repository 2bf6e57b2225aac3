package io.decant.transfer.request;

import io.decant.kube.cache.CacheView;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** One way of asking for a claim to be filled. */
public interface RequestAdapter {
  /** The ways, in order of precedence for a claim that uses several. */
  enum Way {
    NODE_COPY,
    MOVE,
    DATA_SOURCE,
    DATA_VOLUME,
    POPULATOR,
    ANNOTATION;

    /** Whether Decant asks for itself, with a claim in its own namespace. */
    public boolean isOwn() {
      return this == NODE_COPY || this == MOVE;
    }
  }

  /** Whose word it takes that the claim is filled. */
  enum Completion {
    /** Its user's: marks close the request. Removing them reopens any but a DataVolume's. */
    BY_MARKS,
    /** Decant's alone, since Decant made the claim for this request. */
    BY_RECORD,
    /** The request says so itself, and is never opened again. */
    SETTLED
  }

  /**
   * What can be told of a request even while it is invalid.
   *
   * @param inPlace whether the claim's own volume is filled, rather than one that it then takes
   *     over
   * @param revision changes when the claim asks for something else
   */
  record Summary(
      RequestAdapter adapter,
      TransferKind kind,
      boolean inPlace,
      String revision,
      Completion completion) {}

  Way way();

  /** Empty if the claim does not ask in this way. */
  Optional<Summary> summary(PersistentVolumeClaim claim, CacheView view);

  /**
   * Halts if the request is incomplete, invalid or not authorized.
   *
   * @param pinned the source that the transfer's record has settled on
   */
  Request read(PersistentVolumeClaim claim, Optional<Source.Stored> pinned, CacheView view);

  /** The claim's own, and those of the object through which it was asked for. */
  default TransferControls controls(PersistentVolumeClaim claim, CacheView view) {
    return TransferControls.of(claim);
  }

  /** What whoever writes this claim must be entitled to, for this way of asking. */
  List<Permission> needs(PersistentVolumeClaim claim);

  /**
   * Annotations for the temporary claim, from which the request is read once its object is gone.
   */
  default Map<String, String> requestCopy(PersistentVolumeClaim claim, CacheView view) {
    return Map.of();
  }
}
