package io.decant.e2e.support;

import io.decant.api.Annotations;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.provision.LocalVolume;
import java.util.List;

/** Finds the claims in which Decant keeps copies of sources for other nodes. */
public final class NodeCopyClaims {
  private NodeCopyClaims() {}

  /** The names of those whose source is in this sandbox. */
  public static List<String> of(Sandbox source) {
    return Cluster.admin()
        .persistentVolumeClaims()
        .inNamespace(Cluster.NAMESPACE)
        .withLabel(Labels.COMPONENT, "node-copy")
        .list()
        .getItems()
        .stream()
        .filter(
            copy -> Meta.annotations(copy).get(Annotations.COPY_OF).contains(source.namespace()))
        .map(Meta::name)
        .toList();
  }

  /** Waits until the claim and its volume are gone. */
  public static void awaitGone(String name) {
    Await.until(
        name + " to go",
        () ->
            Cluster.admin()
                        .persistentVolumeClaims()
                        .inNamespace(Cluster.NAMESPACE)
                        .withName(name)
                        .get()
                    == null
                && Cluster.admin().persistentVolumes().list().getItems().stream()
                    .flatMap(volume -> LocalVolume.claimOf(volume).stream())
                    .noneMatch(claim -> claim.name().equals(name)));
  }
}
