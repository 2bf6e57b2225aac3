package io.decant.config;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumePopulator;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.cache.Watch;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Stale;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Locale;

/** Registers Decant's populators where that kind exists, or their claims would draw warnings. */
@ApplicationScoped
class PopulatorRegistration implements Reconciler {
  private static final Key DEFINITION =
      Key.cluster(HasMetadata.getFullResourceName(VolumePopulator.class));

  private final WorkQueue queue;
  private final Watch<VolumePopulator> populators;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  PopulatorRegistration(
      WorkQueue queue, CustomResourceCaches resources, LiveReader live, Writes writes) {
    this.queue = queue;
    this.populators = resources.populators();
    this.live = live;
    this.writes = writes;
  }

  void onChange(@Observes @Changed HasMetadata object) {
    if (object instanceof VolumePopulator
        || (object instanceof CustomResourceDefinition && Meta.key(object).equals(DEFINITION))) {
      queue.add(this, DEFINITION);
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    if (live.get(CustomResourceDefinition.class, key)
        .filter(found -> !Meta.deleting(found))
        .isEmpty()) {
      return Outcome.done();
    }
    if (!populators.synced()) {
      throw new Stale("The populators are not listed yet.");
    }
    for (String verb : List.of("Import", "Upload", "Clone")) {
      String kind = "Volume" + verb + "Source";
      if (populators.list().stream().noneMatch(populator -> populator.registers(kind))) {
        writes.create(
            VolumePopulator.of(
                InstalledObjects.metadata("decant-" + verb.toLowerCase(Locale.ROOT), live), kind));
      }
    }
    return Outcome.done();
  }
}
