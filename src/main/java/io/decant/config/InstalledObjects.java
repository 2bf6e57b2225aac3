package io.decant.config;

import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.kube.write.LiveReader;
import io.decant.runtime.Stale;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;

/** Objects that the controller adds to an installation, since no manifest can hold them. */
public final class InstalledObjects {
  private InstalledObjects() {}

  /** Such an object goes with the definitions. */
  public static ObjectMeta metadata(String name, LiveReader live) {
    var definition =
        live.get(
                CustomResourceDefinition.class,
                Key.cluster(HasMetadata.getFullResourceName(DataVolume.class)))
            .orElseThrow(() -> new Stale("The definitions are gone."));
    return new ObjectMetaBuilder()
        .withName(name)
        .withLabels(Labels.COMMON)
        .withOwnerReferences(Meta.controlledBy(definition))
        .build();
  }
}
