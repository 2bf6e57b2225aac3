package io.decant.kube.write;

import io.decant.api.Meta;
import io.decant.kube.ApiErrors;
import io.decant.runtime.Leadership;
import io.fabric8.kubernetes.api.model.DeleteOptions;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Every write of a reconcile pass. Each needs the lease and carries a precondition, so a decision
 * made on a stale view ends in a conflict. Changes are merge patches, which keep unknown fields.
 */
@ApplicationScoped
public class Writes {
  private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

  private final KubernetesClient client;
  private final Leadership leadership;

  @Inject
  Writes(KubernetesClient client, Leadership leadership) {
    this.client = client;
    this.leadership = leadership;
  }

  /** Empty if the name is taken. */
  public <T extends HasMetadata> Optional<T> create(T object) {
    leadership.require();
    try {
      return Optional.of(client.resource(object).create());
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() == 409 && "AlreadyExists".equals(refusal.getStatus().getReason())) {
        return Optional.empty();
      }
      throw refusal;
    }
  }

  /** Throws what {@link #create} would, and stores nothing. Admission comes before a taken name. */
  public void dryRunCreate(HasMetadata object) {
    try {
      client.resource(object).dryRun().create();
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() != 409) {
        throw refusal;
      }
    }
  }

  /** Applies a merge patch if the object is still as it was read. */
  public <T extends HasMetadata> T patch(T read, Patch patch) {
    leadership.require();
    return patch.isEmpty() ? read : client.resource(read).patch(MERGE, guarded(read, patch));
  }

  /** The same for a kind whose status is a subresource. */
  public <T extends HasMetadata> T patchStatus(T read, Patch patch) {
    leadership.require();
    return patch.isEmpty()
        ? read
        : client.resource(read).subresource("status").patch(MERGE, guarded(read, patch));
  }

  /** Sets annotations, removing those that map to null. Writes nothing if they already hold. */
  public <T extends HasMetadata> T annotate(
      T read, Map<String, ? extends @Nullable String> wanted) {
    return patch(read, new Patch().annotations(read, wanted));
  }

  public <T extends HasMetadata> T addFinalizer(T read, String finalizer) {
    return patch(read, new Patch().withFinalizer(read, finalizer));
  }

  public <T extends HasMetadata> T removeFinalizer(T read, String finalizer) {
    return patch(read, new Patch().withoutFinalizer(read, finalizer));
  }

  /** Deletes this very object, and not a later one of the same name. */
  public void delete(HasMetadata read) {
    if (Meta.deleting(read)) {
      return;
    }
    leadership.require();
    // The client's own delete cannot carry a UID precondition.
    DeleteOptions options =
        new DeleteOptionsBuilder()
            .withPropagationPolicy("Background")
            .withNewPreconditions()
            .withUid(Meta.uid(read))
            .endPreconditions()
            .build();
    try {
      client.raw(path(read), "DELETE", options);
    } catch (KubernetesClientException refusal) {
      if (!ApiErrors.isStale(refusal)) {
        throw refusal;
      }
    }
  }

  private String guarded(HasMetadata read, Patch patch) {
    patch.set(read.getMetadata().getResourceVersion(), "metadata", "resourceVersion");
    return client.getKubernetesSerialization().asJson(patch.tree());
  }

  private static String path(HasMetadata object) {
    String namespace = Meta.namespace(object);
    return (object.getApiVersion().contains("/") ? "/apis/" : "/api/")
        + object.getApiVersion()
        + (namespace.isEmpty() ? "" : "/namespaces/" + namespace)
        + "/"
        + object.getPlural()
        + "/"
        + Meta.name(object);
  }
}
