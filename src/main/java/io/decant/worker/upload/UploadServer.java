package io.decant.worker.upload;

import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.worker.sink.Disk;
import io.decant.worker.source.Origin;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import java.io.IOException;

/**
 * Takes uploads until one fills the volume. One that fails is answered, and the next may follow,
 * unless the fault is the volume's.
 */
public final class UploadServer {
  /** The import pipeline, aimed at the job's volume. */
  public interface Intake {
    void fill(Origin origin) throws IOException;
  }

  private UploadServer() {}

  public static void run(Job.Upload job, Intake intake, Progress progress) throws IOException {
    // A volume that can take no upload says so before anyone has sent one.
    Disk.forImport(job.target()).close();
    progress.waiting("Waiting for an upload.");
    try (var listener = new UploadListener(job, progress)) {
      while (true) {
        Body body = listener.next();
        Report verdict = receive(body, intake, progress);
        body.answer(verdict);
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
      }
    }
  }

  private static Report receive(Body body, Intake intake, Progress progress) {
    progress.reset();
    try {
      body.accept();
      intake.fill(Origin.once(body, progress));
      return progress.succeeded();
    } catch (IOException | RuntimeException e) {
      Failure failure = Failure.of(e);
      Log.fault(failure.reason() + ": " + failure.getMessage());
      return progress.failed(failure);
    }
  }
}
