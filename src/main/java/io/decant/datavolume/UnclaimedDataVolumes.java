package io.decant.datavolume;

import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.WorkerStatus;
import io.decant.transfer.status.TransferLister;
import io.decant.transfer.status.UnclaimedTransfers;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * DataVolumes that are held up before their claim is made: for a class, a size, a source or quota.
 */
@ApplicationScoped
public class UnclaimedDataVolumes implements UnclaimedTransfers {
  private final CustomResourceCaches resources;
  private final Caches caches;

  @Inject
  UnclaimedDataVolumes(CustomResourceCaches resources, Caches caches) {
    this.resources = resources;
    this.caches = caches;
  }

  @Override
  public Stream<TransferLister.Item> all() {
    return among(resources.dataVolumes().list());
  }

  @Override
  public Stream<TransferLister.Item> in(String namespace) {
    return among(resources.dataVolumes().list(namespace));
  }

  private Stream<TransferLister.Item> among(List<DataVolume> volumes) {
    return volumes.stream()
        .filter(
            volume ->
                !volume.succeeded() && !Meta.deleting(volume) && DataVolumeSources.named(volume))
        .filter(volume -> caches.claims().get(Meta.key(volume)).isEmpty())
        .map(volume -> new TransferLister.Item(Meta.key(volume), null, record(volume)));
  }

  private static TransferRecord record(DataVolume volume) {
    Optional<TransferRecord.Explanation> status =
        Condition.find(volume.status().conditions(), "Ready")
            .map(
                ready ->
                    new TransferRecord.Explanation(
                        String.valueOf(ready.reason()), String.valueOf(ready.message())));
    boolean faulty =
        status.filter(why -> Reason.kindOf(why.reason()) == Reason.Kind.ERROR).isPresent();
    return TransferRecord.begin(DataVolumeSources.kind(volume), false, "", "")
        .edit()
        .state(
            volume.failed()
                ? TransferState.FAILED
                : faulty ? TransferState.ERROR : TransferState.WAITING)
        .status(status.orElse(null))
        .worker(
            new WorkerStatus(
                null,
                Objects.requireNonNullElse(volume.status().restartCount(), 0L),
                0,
                false,
                null,
                null))
        .source(
            source(volume)
                .map(text -> new TransferRecord.ResolvedSource(text, null, null))
                .orElse(null))
        .build();
  }

  private static Optional<String> source(DataVolume volume) {
    try {
      return DataVolumeSources.direct(volume)
          .map(Source::describe)
          .or(() -> DataVolumeSources.reference(volume).map(key -> "DataSource " + key));
    } catch (Halt invalid) {
      return Optional.empty();
    }
  }
}
