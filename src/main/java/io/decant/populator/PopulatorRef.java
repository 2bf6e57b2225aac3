package io.decant.populator;

import io.decant.api.Cdi;
import io.decant.api.Json;
import io.decant.plan.Requests;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.TypedObjectReference;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.Optional;

/** The populator object that a claim's {@code dataSourceRef} names. */
final class PopulatorRef {
  private PopulatorRef() {}

  static Optional<String> name(PersistentVolumeClaim claim, Class<? extends HasMetadata> kind) {
    return Optional.ofNullable(claim.getSpec().getDataSourceRef())
        .filter(
            ref ->
                Cdi.GROUP.equals(ref.getApiGroup())
                    && HasMetadata.getKind(kind).equals(ref.getKind()))
        .map(TypedObjectReference::getName);
  }

  /** Changes when the object is edited or replaced by one that says something else. */
  static String revision(
      PersistentVolumeClaim claim, Optional<? extends CustomResource<?, ?>> populator) {
    return Requests.revision(
        claim, populator.map(found -> Json.SERIALIZATION.asJson(found.getSpec())).orElse(""));
  }
}
