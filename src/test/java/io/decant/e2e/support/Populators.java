package io.decant.e2e.support;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.TypedObjectReference;

/** Asks for clones through a VolumeCloneSource. */
public final class Populators {
  private Populators() {}

  public static Claim.Builder cloning(Claim.Builder target, Claim source) {
    return cloning(target, source.sandbox(), "PersistentVolumeClaim", source.name());
  }

  /** Makes a VolumeCloneSource beside the source, which need not exist. */
  public static Claim.Builder cloning(
      Claim.Builder target, Sandbox beside, String kind, String source) {
    HasMetadata populator =
        beside.create(
            """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: VolumeCloneSource
        metadata: {generateName: source-}
        spec:
          source: {apiGroup: "%s", kind: %s, name: %s}
        """
                .formatted(
                    kind.equals("VolumeSnapshot") ? VolumeSnapshot.GROUP : "", kind, source));
    return naming(target, populator);
  }

  public static Claim.Builder naming(Claim.Builder target, HasMetadata populator) {
    return target.edit(
        claim -> {
          claim
              .getSpec()
              .setDataSourceRef(
                  new TypedObjectReference(
                      Cdi.GROUP, populator.getKind(), Meta.name(populator), null));
          if (!Meta.namespace(populator).equals(Meta.namespace(claim))) {
            claim
                .getMetadata()
                .getAnnotations()
                .put(Annotations.SOURCE_NAMESPACE, Meta.namespace(populator));
          }
        });
  }
}
