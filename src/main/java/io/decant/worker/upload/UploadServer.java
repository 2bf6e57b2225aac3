package io.decant.worker.upload;

import io.decant.protocol.Job;
import io.decant.protocol.Json;
import io.decant.protocol.Report;
import io.decant.protocol.UploadWire;
import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.worker.io.Journal;
import io.decant.worker.sink.Disk;
import io.decant.worker.source.Origin;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Takes uploads until one fills the volume. One that fails is answered, and the next may follow,
 * unless the fault is the volume's.
 */
public final class UploadServer {
  private final UploadListener listener;
  private final Intake intake;
  private final Progress progress;

  /** The import pipeline, aimed at the job's volume. */
  public interface Intake {
    void fill(Origin origin, @Nullable String checksum) throws IOException;
  }

  private UploadServer(UploadListener listener, Intake intake, Progress progress) {
    this.listener = listener;
    this.intake = intake;
    this.progress = progress;
  }

  public static void run(Job.Upload job, Intake intake, Progress progress) throws IOException {
    UploadedFile.Identity unfinished = null;
    Position position = Position.NONE;
    // A volume that can take no upload says so before anyone has sent one.
    try (Disk disk = Disk.forImport(job.target())) {
      if (disk.storedState().length > 0) {
        unfinished = Json.read(Journal.versionOf(disk.storedState()), UploadedFile.Identity.class);
        position =
            new Position(unfinished.id(), disk.stored().doneBytes(), unfinished.size(), null);
      }
    }
    try (var listener = new UploadListener(job, position)) {
      UploadedFile file =
          unfinished == null
              ? null
              : new UploadedFile(unfinished, position.offset(), listener, progress);
      if (file == null) {
        progress.waiting("Waiting for an upload.");
      } else {
        progress.total(file.size());
        file.announcePause();
      }
      new UploadServer(listener, intake, progress).serve(file);
    }
  }

  private void serve(@Nullable UploadedFile unfinished) throws IOException {
    UploadedFile file = accept(listener.next(), unfinished);
    while (true) {
      Report verdict = receive(file);
      Optional<ProxyConnection> replacement = file.end(verdict);
      if (verdict.state() == Report.State.SUCCEEDED) {
        return;
      }
      if (verdict.reason().equals(Failure.NOT_EMPTY)
          || verdict.reason().equals(Failure.VOLUME_DAMAGED)) {
        throw new Failure(verdict.state(), verdict.reason(), verdict.message());
      }
      progress.reset();
      progress.notice(
          "UploadRejected",
          "Waiting for another upload; the last one failed: " + verdict.message());
      file = accept(replacement.isPresent() ? replacement.get() : listener.next(), null);
    }
  }

  /** Waits for a request that begins a file, or goes on with an earlier worker's. */
  private UploadedFile accept(ProxyConnection first, @Nullable UploadedFile unfinished)
      throws IOException {
    for (ProxyConnection next = first; ; next = listener.next()) {
      Part part = next.part();
      UploadedFile file = unfinished;
      if (file == null ? part.offset() == 0 : file.isReplacedBy(part)) {
        var identity =
            new UploadedFile.Identity(
                part.id(), part.size(), part.checksum(), UUID.randomUUID().toString());
        file = new UploadedFile(identity, 0, listener, progress);
      }
      if (file == null) {
        next.respond(UploadWire.MISMATCH, listener.position());
      } else if (file.offer(next)) {
        return file;
      }
    }
  }

  private Report receive(UploadedFile file) {
    progress.reset();
    try {
      intake.fill(
          Origin.once(file, Json.write(file.identity()), progress), file.identity().checksum());
      return progress.succeeded();
    } catch (IOException | RuntimeException e) {
      Failure failure = Failure.of(e);
      Log.fault(failure.reason() + ": " + failure.getMessage());
      return progress.failed(failure);
    }
  }
}
