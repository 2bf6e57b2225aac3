package io.decant.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.Map;

/** Tells Kubernetes' data source validator that a kind has a populator. */
@Group("populator.storage.k8s.io")
@Version("v1beta1")
@JsonIgnoreProperties(ignoreUnknown = true)
public final class VolumePopulator extends CustomResource<Void, Void> {
  @JsonProperty private Map<String, String> sourceKind = Map.of();

  public static VolumePopulator of(ObjectMeta metadata, String kind) {
    var populator = new VolumePopulator();
    populator.setMetadata(metadata);
    populator.sourceKind = sourceKind(kind);
    return populator;
  }

  /** {@code kind} is one of Decant's. */
  public boolean registers(String kind) {
    return sourceKind.equals(sourceKind(kind));
  }

  private static Map<String, String> sourceKind(String kind) {
    return Map.of("group", Cdi.GROUP, "kind", kind);
  }
}
