package io.decant.security.grant;

import io.decant.api.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Optional;

/** Tells the admission check what requests of one kind ask for. */
public interface AdmissionRule {
  /** What the writer must hold, and what is granted in addition if held. */
  record Demand(List<Permission> required, List<Permission> optional) {
    public static Demand of(List<Permission> required) {
      return new Demand(required, List.of());
    }
  }

  Class<? extends HasMetadata> kind();

  /** The cached request of that name, unless it will never need its grant again. */
  Optional<? extends HasMetadata> standing(Key key);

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
