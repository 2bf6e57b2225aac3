package io.decant.e2e.support;

import io.decant.api.VolumeSnapshot;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TypedLocalObjectReference;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import tools.jackson.databind.json.JsonMapper;

/** A claim that a test made. Every method reads the cluster afresh. */
public record Claim(Sandbox sandbox, String name, boolean block) {

  /** Null once the claim is gone. */
  public PersistentVolumeClaim get() {
    return resource().get();
  }

  public Resource<PersistentVolumeClaim> resource() {
    return Cluster.admin().persistentVolumeClaims().inNamespace(sandbox.namespace()).withName(name);
  }

  /** Empty if the annotation is absent. */
  public String annotation(String key) {
    return get().getMetadata().getAnnotations().getOrDefault(key, "");
  }

  public void annotate(String key, String value) {
    resource()
        .unlock()
        .edit(
            claim ->
                claim.edit().editMetadata().addToAnnotations(key, value).endMetadata().build());
  }

  /** Changes several annotations in one write, as that client; null removes one. */
  public void annotateAs(KubernetesClient client, String... keysAndValues) {
    Map<String, String> annotations = new HashMap<>();
    for (int at = 0; at < keysAndValues.length; at += 2) {
      annotations.put(keysAndValues[at], keysAndValues[at + 1]);
    }
    client
        .resource(get())
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": %s}}"
                .formatted(JsonMapper.shared().writeValueAsString(annotations)));
  }

  public String phase() {
    return get().getStatus().getPhase();
  }

  public PersistentVolumeClaim await(String what, Predicate<PersistentVolumeClaim> condition) {
    return Await.until(name + ": " + what, this::get, now -> now != null && condition.test(now));
  }

  public Claim awaitAnnotation(String key, String value) {
    Await.until(name + ": " + key + "=" + value, () -> annotation(key), value::equals);
    return this;
  }

  /** Waits until the claim is Bound, and returns its volume. */
  public PersistentVolume awaitBound() {
    var bound = await("Bound", claim -> "Bound".equals(claim.getStatus().getPhase()));
    return Cluster.admin().persistentVolumes().withName(bound.getSpec().getVolumeName()).require();
  }

  public Event awaitEvent(String reason) {
    return sandbox.awaitEvent(name, reason);
  }

  /** Deletes the claim and waits until it is gone. */
  public void delete() {
    resource().delete();
    Await.until(name + " to go", () -> get() == null);
  }

  /** A 64Mi ReadWriteOnce Filesystem claim of class {@code decant-local}, unless told otherwise. */
  public static final class Builder {
    private final Sandbox sandbox;
    private final PersistentVolumeClaim claim;

    Builder(Sandbox sandbox, String name) {
      this.sandbox = sandbox;
      this.claim =
          new PersistentVolumeClaimBuilder()
              .withNewMetadata()
              .withNamespace(sandbox.namespace())
              .withName(name)
              .endMetadata()
              .withNewSpec()
              .withStorageClassName("decant-local")
              .withAccessModes("ReadWriteOnce")
              .withNewResources()
              .addToRequests("storage", new Quantity("64Mi"))
              .endResources()
              .endSpec()
              .build();
    }

    public Builder size(String quantity) {
      claim.getSpec().getResources().getRequests().put("storage", new Quantity(quantity));
      return this;
    }

    public Builder storageClass(String name) {
      claim.getSpec().setStorageClassName(name);
      return this;
    }

    public Builder block() {
      claim.getSpec().setVolumeMode("Block");
      return this;
    }

    /** Chooses the node as the scheduler would, so the volume is made without a consumer. */
    public Builder on(String node) {
      return annotate("volume.kubernetes.io/selected-node", node);
    }

    /** A clone by the provisioner, through {@code dataSource}. */
    public Builder cloneOf(Claim source) {
      claim
          .getSpec()
          .setDataSource(
              new TypedLocalObjectReference(null, "PersistentVolumeClaim", source.name()));
      return this;
    }

    public Builder restoring(Snapshot source) {
      claim
          .getSpec()
          .setDataSource(
              new TypedLocalObjectReference(VolumeSnapshot.GROUP, "VolumeSnapshot", source.name()));
      return this;
    }

    public Builder annotate(String key, String value) {
      claim.getMetadata().getAnnotations().put(key, value);
      return this;
    }

    public Builder edit(Consumer<PersistentVolumeClaim> change) {
      change.accept(claim);
      return this;
    }

    public PersistentVolumeClaim build() {
      return claim.edit().build();
    }

    public Claim create() {
      return createAs(Cluster.admin());
    }

    public Claim createAs(KubernetesClient client) {
      client.resource(claim).create();
      return new Claim(
          sandbox, claim.getMetadata().getName(), "Block".equals(claim.getSpec().getVolumeMode()));
    }
  }
}
