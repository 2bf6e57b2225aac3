package io.decant.transfer.nodecopy;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.runtime.Starting;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.request.RequestReader;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds the unfinished clones that have settled on a node copy. */
@ApplicationScoped
class NodeCopyUsers {
  private final TransferRecords records;
  private final RequestReader requests;
  private final Function<String, List<PersistentVolumeClaim>> naming;

  @Inject
  NodeCopyUsers(Caches caches, TransferRecords records, RequestReader requests) {
    this.records = records;
    this.requests = requests;
    naming =
        caches
            .claims()
            .index(
                claim ->
                    Claims.bound(claim)
                        ? List.of()
                        : Meta.annotation(claim, Annotations.NODE_COPY).stream().toList());
  }

  /** Observing makes the container create this bean, and so its index, in time. */
  void register(@Observes Starting event) {}

  Stream<PersistentVolumeClaim> of(PersistentVolumeClaim copy) {
    Optional<String> name = Optional.of(Meta.name(copy));
    return naming.apply(Meta.name(copy)).stream()
        .filter(clone -> !Meta.deleting(clone))
        .filter(
            clone ->
                records
                    .stored(clone)
                    .filter(record -> !record.state().over())
                    .flatMap(TransferRecord::nodeCopy)
                    .equals(name));
  }

  /** A copy runs as fast as the most eager of its clones allows, and pauses once all of them do. */
  TransferControls controlsOf(PersistentVolumeClaim copy) {
    boolean paused = false;
    Optional<Long> fastest = Optional.empty();
    for (Iterator<TransferControls> each = of(copy).map(this::ownControls).iterator();
        each.hasNext(); ) {
      TransferControls clone = each.next();
      if (clone.paused()) {
        paused = true;
      } else if (clone.bytesPerSecond().isEmpty()) {
        return clone;
      } else {
        fastest = Optional.of(Math.max(fastest.orElse(0L), clone.bytesPerSecond().get()));
      }
    }
    return new TransferControls(paused && fastest.isEmpty(), fastest);
  }

  private TransferControls ownControls(PersistentVolumeClaim clone) {
    return requests
        .summary(clone, CacheView.UNTRACKED)
        .map(request -> request.adapter().controls(clone, CacheView.UNTRACKED))
        .orElse(TransferControls.of(clone));
  }
}
