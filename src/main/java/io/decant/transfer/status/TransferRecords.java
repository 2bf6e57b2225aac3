package io.decant.transfer.status;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.kube.cache.CacheNotes;
import io.decant.kube.cache.CacheView;
import io.decant.kube.write.Patch;
import io.decant.local.claim.UnfilledClaims;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.model.WorkerStatus;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.request.RequestReader;
import io.decant.transfer.request.StatusMarks;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the record of a claim's transfer, and so gives the one answer to whether it is filled. */
@ApplicationScoped
public class TransferRecords implements UnfilledClaims {
  /** What a claim holds. */
  public enum Content {
    /** Whatever its users wrote. Nobody asks to fill it. */
    ORDINARY,
    FILLED,
    /** It is being filled, waits to be, or that has failed. */
    UNFILLED,
    /** Its request was withdrawn before it was filled. */
    ABANDONED
  }

  /** Kubernetes allows 256 KiB, and the record and its projection need the rest. */
  private static final long MOST_OTHER_ANNOTATIONS = 240 << 10;

  private final KeyRingStore keys;
  private final RequestReader requests;

  @Inject
  TransferRecords(KeyRingStore keys, RequestReader requests) {
    this.keys = keys;
    this.requests = requests;
  }

  public Content contentOf(PersistentVolumeClaim claim, CacheView view) {
    return of(claim, view)
        .map(record -> record.succeeded() ? Content.FILLED : Content.UNFILLED)
        .orElseGet(() -> StatusMarks.sayUnfinished(claim) ? Content.ABANDONED : Content.ORDINARY);
  }

  @Override
  public boolean includes(PersistentVolumeClaim claim) {
    return contentOf(claim, CacheView.UNTRACKED) == Content.UNFILLED;
  }

  /** Empty unless the claim asks to be filled, or once did. */
  public Optional<TransferRecord> of(PersistentVolumeClaim claim, CacheView view) {
    return requests.summary(claim, view).map(request -> of(claim, request));
  }

  /** The stored record while it answers the request, and otherwise the one to take its place. */
  public TransferRecord of(PersistentVolumeClaim claim, RequestAdapter.Summary request) {
    TransferRecord record = storedOrNew(claim, request);
    return record.state().over() ? record : lackOfRoom(claim).map(record::after).orElse(record);
  }

  /** Present while the claim's other annotations keep a record from being written. */
  public static Optional<Outcome.Explained> lackOfRoom(PersistentVolumeClaim claim) {
    return Optional.of(CacheNotes.otherAnnotationBytes(claim))
        .filter(bytes -> bytes > MOST_OTHER_ANNOTATIONS)
        .map(
            bytes ->
                Reason.ANNOTATIONS_TOO_LARGE.outcome(
                    "The claim's annotations take %s of the 256 KiB that Kubernetes allows, which leaves no room for its status. Shorten them to %s."
                        .formatted(Sizes.human(bytes), Sizes.human(MOST_OTHER_ANNOTATIONS))));
  }

  private TransferRecord storedOrNew(PersistentVolumeClaim claim, RequestAdapter.Summary request) {
    TransferRecord stored = stored(claim).orElse(null);
    if (request.completion() == RequestAdapter.Completion.SETTLED) {
      return stored != null && stored.succeeded()
          ? stored
          : UnsignedStatus.read(claim, request, TransferState.SUCCEEDED);
    }
    // Marks never outweigh a DataVolume's record, nor a transfer at work, which has a finalizer.
    boolean forDataVolume = request.adapter().way() == RequestAdapter.Way.DATA_VOLUME;
    boolean marksDecide =
        stored == null
            || (!stored.succeeded() && !forDataVolume && TransferKind.finalizerOn(claim).isEmpty());
    if (marksDecide && filledByMarks(claim, request)) {
      return UnsignedStatus.read(claim, request, TransferState.SUCCEEDED);
    }
    if (stored == null) {
      return StatusMarks.sayFailed(claim, request.revision())
          ? UnsignedStatus.read(claim, request, TransferState.FAILED)
          : begin(claim, request);
    }
    boolean sameRequest = stored.revision().equals(request.revision());
    boolean holds =
        switch (stored.state()) {
          case SUCCEEDED -> forDataVolume || StatusMarks.sayFilled(claim);
          case FAILED -> sameRequest && !StatusMarks.askForRetry(claim);
          // A complete volume needs its request no more, which may have been deleted since.
          case WAITING, RUNNING, ERROR -> sameRequest || stored.filledVolume() != null;
        };
    return holds
        ? stored
        : begin(claim, request)
            .edit()
            .worker(
                stored.succeeded()
                    ? WorkerStatus.NONE
                    : stored.worker().replaced().withEvictions(0))
            .build();
  }

  /** Empty if there is none that Decant signed for this very claim. */
  public Optional<TransferRecord> stored(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.TRANSFER)
        .flatMap(text -> RecordCodec.decode(text, Meta.uid(claim), keys.signer()));
  }

  /** For a claim that is to be filled again, or is made anew under another UID. */
  public static Map<String, @Nullable String> withoutRecord() {
    return Collections.singletonMap(Annotations.TRANSFER, null);
  }

  /** For a claim that is adopted, which must not inherit an earlier request's unfinished work. */
  public Patch withoutUnfinishedRecord(PersistentVolumeClaim claim) {
    return stored(claim).filter(record -> !record.succeeded()).isPresent()
        ? new Patch().set(null, "metadata", "annotations", Annotations.TRANSFER)
        : new Patch();
  }

  /** The annotations that store and show a record; null removes one. */
  Map<String, @Nullable String> annotations(PersistentVolumeClaim claim, TransferRecord record) {
    Map<String, @Nullable String> annotations = ClaimProjection.annotations(record);
    annotations.put(
        Annotations.TRANSFER, RecordCodec.encode(record, Meta.uid(claim), keys.signer()));
    return annotations;
  }

  /** As a claim is that was restored, or filled by upstream or by an earlier release. */
  private static boolean filledByMarks(
      PersistentVolumeClaim claim, RequestAdapter.Summary request) {
    // A populator's claim without a volume holds nothing, whatever marks its manifest carried.
    boolean marksCount =
        request.inPlace()
            ? request.completion() == RequestAdapter.Completion.BY_MARKS
            : Claims.volumeName(claim).isPresent();
    return marksCount && StatusMarks.sayFilled(claim);
  }

  private static TransferRecord begin(PersistentVolumeClaim claim, RequestAdapter.Summary request) {
    return TransferRecord.begin(
        request.kind(), request.inPlace(), request.revision(), TransferRecord.newAttempt(claim));
  }
}
