package io.decant.access;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;

/** Tells the admission check what requests of one kind ask for. */
public interface Gate {
  /** What the writer must hold, and what is granted in addition if held. */
  record Demand(List<Need> required, List<Need> optional) {
    public static Demand of(List<Need> required) {
      return new Demand(required, List.of());
    }
  }

  Class<? extends HasMetadata> kind();

  /** Everything that decides where data or credentials go. A grant holds for this text alone. */
  String asked(HasMetadata request);

  /** Throws {@link io.decant.reconcile.Halt} to refuse the request for another cause. */
  Demand demand(HasMetadata request);

  /**
   * Whether the right to create pods beside a source is enough to clone it. Never for a kind that
   * Kubernetes' own controllers write on behalf of others.
   */
  default boolean podRightsSuffice() {
    return false;
  }
}
