package io.decant.plan;

import io.decant.access.Need;
import io.decant.cluster.View;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.List;
import java.util.Optional;

/** One way of asking for a claim to be filled. */
public interface Adapter {
  /** The ways, in order of precedence for a claim that uses several. */
  enum Way {
    DATA_VOLUME,
    POPULATOR,
    ANNOTATION
  }

  /**
   * What can be told of a request even while it is invalid.
   *
   * @param inPlace whether the claim's own volume is filled, rather than one that it then takes
   *     over
   * @param revision changes when the claim asks for something else
   */
  record Ask(Adapter adapter, boolean cloning, boolean inPlace, String revision) {}

  Way way();

  /** Empty if the claim does not ask in this way. */
  Optional<Ask> ask(PersistentVolumeClaim claim, View view);

  /** Halts if the request is incomplete, invalid or not authorized. */
  Request read(PersistentVolumeClaim claim, View view);

  /** What whoever writes this claim must be entitled to, for this way of asking. */
  List<Need> needs(PersistentVolumeClaim claim);
}
