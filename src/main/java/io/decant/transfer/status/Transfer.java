package io.decant.transfer.status;

import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Digests;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.TransferProgress;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.model.WorkerStatus;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.temporary.TemporaryOwner;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * One pass over one claim. It gathers what the pass learns in the record, so that a single write
 * stores and shows it. Nothing else writes a transfer's status.
 */
public final class Transfer {
  private final RequestAdapter.Summary summary;
  private final CacheView view;
  private final TransferRecords records;
  private final Writes writes;
  private final Map<String, String> labels = new HashMap<>();
  private PersistentVolumeClaim claim;
  private TransferRecord record;

  public Transfer(
      PersistentVolumeClaim claim,
      RequestAdapter.Summary summary,
      CacheView view,
      TransferRecords records,
      Writes writes) {
    this.claim = claim;
    this.summary = summary;
    this.view = view;
    this.records = records;
    this.writes = writes;
    this.record = records.of(claim, summary);
  }

  /** The target, as last read or written. */
  public PersistentVolumeClaim claim() {
    return claim;
  }

  public RequestAdapter.Summary summary() {
    return summary;
  }

  public CacheView view() {
    return view;
  }

  public TransferControls controls() {
    return summary.adapter().controls(claim, view);
  }

  /** As it will be after the next write. */
  public TransferRecord record() {
    return record;
  }

  /** Whether no record of this request has been written. */
  public boolean isNew() {
    return record.timeline().marks().isEmpty();
  }

  /** Whom the temporaries of the current attempt serve. */
  public TemporaryOwner owner() {
    return new TemporaryOwner(claim, Digests.of(record.attempt(), record.revision()), view);
  }

  public void update(UnaryOperator<TransferRecord.Builder> change) {
    record = change.apply(record.edit()).build();
  }

  public void updateWorker(UnaryOperator<WorkerStatus> change) {
    update(next -> next.worker(change.apply(record.worker())));
  }

  /** Nothing that the attempt so far has made or written will count. */
  public void beginNewAttempt() {
    update(
        next ->
            next.attempt(TransferRecord.newAttempt(claim))
                .worker(record.worker().replaced())
                .progress(TransferProgress.NONE)
                .filledVolume(null));
  }

  /** Labels for the next write. Those that the claim has already keep their values. */
  public void inherit(Map<String, String> more) {
    labels.putAll(more);
  }

  /** Ends the pass, and stores how. */
  public void finish(Outcome outcome) {
    record = record.after(outcome);
    save();
  }

  /** Writes the record now, for what must be stored before the next step. */
  public void save() {
    save(new Patch());
  }

  /** The same, in one write with other changes to the claim. */
  public void save(Patch more) {
    update(next -> next.timeline(record.timeline().entering(record.phaseText(), Instant.now())));
    labels.keySet().removeAll(Meta.labels(claim).keySet());
    claim =
        writes.patch(
            claim,
            more.annotations(claim, records.annotations(claim, record)).labels(claim, labels));
  }
}
