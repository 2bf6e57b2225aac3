package io.decant.config;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.Condition;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.decant.security.pki.KeyRingStore;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.Ingress;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Keeps CDIConfig {@code config}, and the status of CDI objects, which KubeVirt reads. */
@ApplicationScoped
public class ConfigReconciler implements Reconciler {
  private static final Key CONFIG = Key.cluster(CdiConfig.NAME);

  private final WorkQueue queue;
  private final Caches caches;
  private final CustomResourceCaches resources;
  private final CdiSettings cdiSettings;
  private final Writes writes;
  private final KeyRingStore keys;
  private final UploadProxyAddress proxy;

  @Inject
  ConfigReconciler(
      WorkQueue queue,
      Caches caches,
      CustomResourceCaches resources,
      CdiSettings cdiSettings,
      Writes writes,
      KeyRingStore keys,
      UploadProxyAddress proxy) {
    this.keys = keys;
    this.proxy = proxy;
    this.queue = queue;
    this.caches = caches;
    this.resources = resources;
    this.cdiSettings = cdiSettings;
    this.writes = writes;
  }

  void onStart(@Observes Starting event) {
    queue.add(this, CONFIG);
  }

  void onRenewal(@Observes KeyRingStore.Renewed event) {
    queue.add(this, CONFIG);
  }

  void onChange(@Observes @Changed HasMetadata object) {
    if (object instanceof Cdi
        || object instanceof CdiConfig
        || object instanceof StorageClass
        || object instanceof Ingress
        || object instanceof Service) {
      queue.add(this, CONFIG);
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    Optional<Cdi> inForce = cdiSettings.cdi();
    resources
        .configs()
        .get(key)
        .filter(config -> !Meta.deleting(config))
        .or(() -> writes.create(emptyConfig()))
        .ifPresent(config -> publish(config, inForce));
    for (Cdi cdi : resources.cdis().list()) {
      writes.patch(
          cdi, new Patch().change(cdi.getStatus(), status(cdi, inForce.orElse(cdi)), "status"));
    }
    return Outcome.done();
  }

  private void publish(CdiConfig config, Optional<Cdi> inForce) {
    CdiConfig.Spec spec = cdiSettings.config();
    Map<String, String> byClass =
        caches.classes().list().stream()
            .map(Meta::name)
            .collect(Collectors.toMap(name -> name, cdiSettings::overheadText));
    var status =
        new CdiConfig.Status(
            spec.importProxy(),
            cdiSettings.podResources(),
            new CdiConfig.Overhead(cdiSettings.overheadText(null), byClass),
            cdiSettings.preallocates(),
            spec.imagePullSecrets(),
            proxy.url().orElse(null),
            keys.authorities());
    Patch patch = new Patch().change(config.getStatus(), status, "status");
    if (inForce.isPresent()) {
      patch.change(config.getSpec(), spec, "spec");
      if (Meta.controller(config).isEmpty()) {
        // So that the copied choices go when their CDI object does.
        patch.set(List.of(Meta.controlledBy(inForce.get())), "metadata", "ownerReferences");
      }
    }
    writes.patch(config, patch);
  }

  private static Cdi.Status status(Cdi cdi, Cdi inForce) {
    List<Condition> before = cdi.getStatus() == null ? null : cdi.getStatus().conditions();
    boolean used = Meta.uid(cdi).equals(Meta.uid(inForce));
    String reason = used ? "Deployed" : "NotInForce";
    String message =
        used
            ? "Decant is running."
            : "The older CDI object " + Meta.name(inForce) + " is in force.";
    return new Cdi.Status(
        used ? "Deployed" : "Error",
        List.of(
            Condition.of(before, "Available", used, reason, message),
            Condition.of(before, "Progressing", false, reason, message),
            Condition.of(before, "Degraded", !used, reason, message)),
        Labels.VERSION,
        Labels.VERSION,
        Labels.VERSION);
  }

  private static CdiConfig emptyConfig() {
    CdiConfig config = new CdiConfig();
    config.setMetadata(
        new ObjectMetaBuilder().withName(CdiConfig.NAME).withLabels(Labels.COMMON).build());
    config.setSpec(CdiConfig.Spec.EMPTY);
    return config;
  }
}
