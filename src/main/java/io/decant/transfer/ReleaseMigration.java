package io.decant.transfer;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.runtime.Digests;
import io.decant.runtime.Stale;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.request.StatusMarks;
import io.decant.transfer.status.Transfer;
import io.decant.transfer.status.UnsignedStatus;
import io.decant.transfer.temporary.Temporaries;
import io.decant.transfer.temporary.TemporaryOwner;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Objects;

/**
 * Gives a record to a transfer that was begun by the release that kept none. The request is read
 * and authorized anew, and no mark on the claim chooses a source, a strategy or a volume. The
 * attempt is what that release's worker called the transfer, so its checkpoint is resumed.
 */
@ApplicationScoped
class ReleaseMigration {
  private final Temporaries temporaries;

  @Inject
  ReleaseMigration(Temporaries temporaries) {
    this.temporaries = temporaries;
  }

  void apply(Transfer transfer) {
    PersistentVolumeClaim claim = transfer.claim();
    if (Meta.has(claim, Annotations.TRANSFER)
        || TransferKind.finalizerOn(claim).isEmpty()
        || !StatusMarks.sayUnfinished(claim)
        || !StatusMarks.askForRetry(claim)) {
      return;
    }
    TransferRecord record = transfer.record();
    boolean cloning = record.kind() == TransferKind.CLONE;
    String revision = Digests.of(record.revision(), cloning ? Strategy.COPY.text() : "");
    TransferRecord.ResolvedSource source = Objects.requireNonNull(record.source());
    String attempt =
        cloning
            ? Digests.of(Meta.uid(claim), String.valueOf(source.uid()), revision)
            : Meta.uid(claim);
    transfer.update(
        next ->
            next.attempt(attempt)
                .worker(UnsignedStatus.worker(claim))
                .timeline(UnsignedStatus.timeline(claim)));

    TemporaryOwner owner = transfer.owner();
    List<HasMetadata> earlier =
        temporaries.of(claim).stream()
            .filter(object -> !temporaries.serves(object, owner))
            .toList();
    if (!earlier.stream().allMatch(object -> Meta.is(object, Annotations.REVISION, revision))) {
      transfer.beginNewAttempt();
    } else if (!cloning) {
      // A clone's temporaries do not say which source they were made from, and so are made anew.
      earlier.forEach(object -> temporaries.adopt(owner, object));
      if (!earlier.isEmpty()) {
        throw new Stale("The cache has yet to show the adopted temporaries.");
      }
    }
  }
}
