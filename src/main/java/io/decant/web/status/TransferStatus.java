package io.decant.web.status;

import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.status.TransferLister;
import org.jspecify.annotations.Nullable;

/**
 * One transfer, as its record shows it. Any replica can therefore answer.
 *
 * @param phase the plan's current phase, or else Pending, Succeeded or Failed
 */
public record TransferStatus(
    String namespace,
    String name,
    String kind,
    @Nullable String source,
    @Nullable String strategy,
    String state,
    String phase,
    String progress,
    @Nullable Long bytesDone,
    @Nullable Long bytesTotal,
    @Nullable Long bytesPerSecond,
    long restarts,
    @Nullable String reason,
    @Nullable String message) {

  static TransferStatus of(TransferLister.Item item) {
    TransferRecord record = item.record();
    TransferRecord.ResolvedSource source = record.source();
    CloneChoice choice = record.choice();
    TransferRecord.Explanation status = record.status();
    return new TransferStatus(
        item.key().namespace(),
        item.key().name(),
        record.kind().text(),
        source == null ? null : source.description(),
        choice == null ? null : choice.strategy().text(),
        record.state().text(),
        record.phaseText(),
        record.percentage(),
        record.progress().bytesDone(),
        record.progress().bytesTotal(),
        record.progress().bytesPerSecond(),
        record.worker().restarts(),
        status == null ? null : status.reason(),
        status == null ? null : status.message());
  }
}
