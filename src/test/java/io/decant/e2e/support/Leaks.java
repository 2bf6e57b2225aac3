package io.decant.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.ArrayList;
import java.util.List;

/** Looks through the whole cluster for what a transfer left behind. */
public final class Leaks {
  private Leaks() {}

  /**
   * Waits until no pod, claim, Secret, snapshot or storage that served the claim of this UID is
   * left.
   */
  public static void awaitNone(String uid) {
    Await.asserted(() -> assertThat(of(uid)).as("what is left").isEmpty());
  }

  /** The same, and the claim has no finalizer of Decant's. */
  public static void awaitNone(Claim... claims) {
    for (Claim claim : claims) {
      awaitNone(Meta.uid(claim.get()));
      claim.await(
          "no finalizer",
          now -> now.getFinalizers().stream().allMatch(name -> name.contains("kubernetes.io/")));
    }
  }

  public static List<String> of(String uid) {
    KubernetesClient admin = Cluster.admin();
    List<HasMetadata> left = new ArrayList<>();
    left.addAll(admin.pods().inAnyNamespace().withLabel(Labels.OWNED_BY, uid).list().getItems());
    left.addAll(admin.secrets().inAnyNamespace().withLabel(Labels.OWNED_BY, uid).list().getItems());
    left.addAll(
        admin
            .persistentVolumeClaims()
            .inAnyNamespace()
            .withLabel(Labels.OWNED_BY, uid)
            .list()
            .getItems());
    admin.persistentVolumes().list().getItems().stream()
        .filter(volume -> names(volume.getSpec().getClaimRef(), uid))
        .forEach(left::add);
    if (admin
            .resources(CustomResourceDefinition.class)
            .withName("volumesnapshotclasses." + VolumeSnapshot.GROUP)
            .get()
        != null) {
      left.addAll(
          admin
              .resources(VolumeSnapshot.class)
              .inAnyNamespace()
              .withLabel(Labels.OWNED_BY, uid)
              .list()
              .getItems());
      admin.resources(VolumeSnapshotContent.class).list().getItems().stream()
          .filter(content -> names(content.getSpec().volumeSnapshotRef(), uid))
          .forEach(left::add);
    }
    return left.stream().map(object -> object.getKind() + " " + Meta.key(object)).toList();
  }

  private static boolean names(ObjectReference temporary, String uid) {
    return temporary != null && temporary.getName().endsWith(uid);
  }
}
