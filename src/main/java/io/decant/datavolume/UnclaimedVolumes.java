package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.cluster.Caches;
import io.decant.cluster.Resources;
import io.decant.plan.Adapter;
import io.decant.plan.Origin;
import io.decant.plan.State;
import io.decant.plan.Transfers;
import io.decant.plan.Unclaimed;
import io.decant.plan.Waits;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * DataVolumes that are held up before their claim is made: for a class, a size, a source or quota.
 */
@ApplicationScoped
public class UnclaimedVolumes implements Unclaimed {
  /** Like the routine waits, these need nobody to mend anything. */
  private static final Set<String> AWAITED =
      Set.of(Waits.FOR_SOURCE, Waits.FOR_READY_SOURCE, "NotFound", "NoSource");

  private final Resources resources;
  private final Caches caches;
  private final DataVolumeAdapter adapter;

  @Inject
  UnclaimedVolumes(Resources resources, Caches caches, DataVolumeAdapter adapter) {
    this.resources = resources;
    this.caches = caches;
    this.adapter = adapter;
  }

  @Override
  public Stream<Transfers.Seen> all() {
    return among(resources.dataVolumes().list());
  }

  @Override
  public Stream<Transfers.Seen> in(String namespace) {
    return among(resources.dataVolumes().list(namespace));
  }

  private Stream<Transfers.Seen> among(List<DataVolume> volumes) {
    return volumes.stream()
        .filter(volume -> !volume.succeeded() && !Meta.deleting(volume) && Origins.named(volume))
        .filter(volume -> caches.claims().get(Meta.key(volume)).isEmpty())
        .map(
            volume ->
                new Transfers.Seen(
                    standIn(volume), new Adapter.Ask(adapter, Origins.cloning(volume), false, "")));
  }

  private static PersistentVolumeClaim standIn(DataVolume volume) {
    Optional<Condition> ready = Condition.find(volume.status().conditions(), "Ready");
    Map<String, String> annotations = new HashMap<>();
    ready.map(Condition::reason).ifPresent(reason -> annotations.put(Annotations.REASON, reason));
    ready
        .map(Condition::message)
        .ifPresent(message -> annotations.put(Annotations.MESSAGE, message));
    source(volume).ifPresent(source -> annotations.put(Annotations.SOURCE, source));
    boolean troubled =
        ready
            .map(Condition::reason)
            .filter(reason -> !Waits.routine(reason) && !AWAITED.contains(reason))
            .isPresent();
    State state = volume.failed() ? State.FAILED : troubled ? State.ERROR : State.WAITING;
    annotations.put(Annotations.STATE, state.text());
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(Meta.namespace(volume))
        .withName(Meta.name(volume))
        .withAnnotations(annotations)
        .endMetadata()
        .withNewSpec()
        .endSpec()
        .build();
  }

  private static Optional<String> source(DataVolume volume) {
    try {
      return Origins.direct(volume)
          .map(Origin::describe)
          .or(() -> Origins.reference(volume).map(key -> "DataSource " + key));
    } catch (Halt invalid) {
      return Optional.empty();
    }
  }
}
