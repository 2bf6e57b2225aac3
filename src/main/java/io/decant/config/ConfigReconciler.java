package io.decant.config;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.Condition;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheNotes;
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
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.networking.v1.Ingress;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Keeps CDIConfig {@code config} and one CDI object, which KubeVirt reads. */
@ApplicationScoped
public class ConfigReconciler implements Reconciler {
  private static final Key CONFIG = Key.cluster(CdiConfig.NAME);

  private final WorkQueue queue;
  private final DefaultCdi defaultCdi;
  private final PublishedOverhead overhead;
  private final CustomResourceCaches resources;
  private final CdiSettings cdiSettings;
  private final Writes writes;
  private final KeyRingStore keys;
  private final UploadProxyAddress proxy;

  @Inject
  ConfigReconciler(
      WorkQueue queue,
      DefaultCdi defaultCdi,
      PublishedOverhead overhead,
      CustomResourceCaches resources,
      CdiSettings cdiSettings,
      Writes writes,
      KeyRingStore keys,
      UploadProxyAddress proxy) {
    this.keys = keys;
    this.proxy = proxy;
    this.queue = queue;
    this.defaultCdi = defaultCdi;
    this.overhead = overhead;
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
        || object instanceof Service
        || (object instanceof Pod pod
            && PublishedOverhead.isVirtualMachine(pod)
            && resources.configs().get(CONFIG).filter(ConfigReconciler::held).isPresent())) {
      queue.add(this, CONFIG);
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    List<Cdi> all = resources.cdis().list();
    Optional<Cdi> chosen = cdiSettings.cdi();
    // An edit makes the object its editor's for good, even if it is undone.
    if (chosen.filter(cdi -> Meta.has(cdi, Annotations.DEFAULT_CDI)).isPresent()) {
      writes.patch(
          chosen.get(), new Patch().set(null, "metadata", "annotations", Annotations.DEFAULT_CDI));
      return Outcome.done();
    }
    Optional<CdiConfig> found = resources.configs().get(key).or(() -> writes.create(emptyConfig()));
    // One whose CDI object is gone is about to follow it.
    if (found.isEmpty()
        || Meta.deleting(found.get())
        || (chosen.isEmpty() && Meta.controller(found.get()).isPresent())) {
      found.ifPresent(writes::delete);
      return Outcome.done();
    }
    CdiConfig config = publish(found.get(), chosen, all.size() != 1);
    for (Cdi cdi : all) {
      if (chosen.isEmpty() || !DefaultCdi.is(cdi)) {
        writes.patch(
            cdi,
            new Patch()
                .change(cdi.getStatus(), status(cdi, chosen.orElse(cdi), held(config)), "status"));
      }
    }
    return defaultCdi.keep(all, config);
  }

  private CdiConfig publish(CdiConfig config, Optional<Cdi> chosen, boolean guessed) {
    CdiConfig.Spec spec = cdiSettings.config();
    boolean held =
        (guessed || held(config) || config.getStatus() == null) && overhead.virtualMachinesRun();
    var status =
        new CdiConfig.Status(
            spec.importProxy(),
            cdiSettings.podResources(),
            overhead.of(held),
            cdiSettings.preallocates(),
            spec.imagePullSecrets(),
            proxy.url().orElse(null),
            keys.authorities());
    Patch patch =
        new Patch()
            .change(config.getStatus(), status, "status")
            .annotations(
                config, Collections.singletonMap(Annotations.OVERHEAD_HELD, held ? "true" : null));
    if (chosen.isPresent()) {
      patch.change(
          CacheNotes.wholeSpec(config),
          CacheNotes.wholeSpec(chosen.get()).withObjectProperty("config"),
          "spec");
      if (Meta.controller(config).isEmpty()) {
        // So that the copied choices go when their CDI object does.
        patch.set(List.of(Meta.controlledBy(chosen.get())), "metadata", "ownerReferences");
      }
    }
    return writes.patch(config, patch);
  }

  private static boolean held(CdiConfig config) {
    return Meta.has(config, Annotations.OVERHEAD_HELD);
  }

  private static Cdi.Status status(Cdi cdi, Cdi inForce, boolean held) {
    List<Condition> before = cdi.getStatus() == null ? null : cdi.getStatus().conditions();
    boolean used = Meta.uid(cdi).equals(Meta.uid(inForce));
    String reason = used ? "Deployed" : "NotInForce";
    String message =
        used
            ? "Decant is running."
                + (held
                    ? " The published overhead is at most 5.5% until no VM runs, because KubeVirt would cut the disks of those that do."
                    : "")
            : "The older CDI object "
                + Meta.name(inForce)
                + " is in force. Delete one of them: beside two, KubeVirt resizes disks wrongly.";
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
