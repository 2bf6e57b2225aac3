package io.decant.worker;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.worker.copy.LocalCopy;
import io.decant.worker.copy.Receiver;
import io.decant.worker.copy.Sender;
import io.decant.worker.copy.SourceVolume;
import io.decant.worker.os.OsError;
import io.decant.worker.poll.Poller;
import io.decant.worker.sink.Disk;
import io.decant.worker.source.Origin;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Patience;
import io.decant.worker.status.Progress;
import io.decant.worker.upload.UploadServer;
import java.io.IOException;
import java.nio.file.Path;

/** Runs one job to its final report. */
public final class Worker {
  private final Path temporary;
  private final Patience patience;
  private final Progress progress = new Progress();

  /** Something that moves bytes. */
  interface Task {
    void run() throws IOException;
  }

  /** {@code temporary} is a directory for spools. */
  public Worker(Path temporary, Patience patience) {
    this.temporary = temporary;
    this.patience = patience;
  }

  public Progress progress() {
    return progress;
  }

  public Report run(Job job) {
    return attempt(() -> perform(job));
  }

  Report attempt(Task task) {
    try {
      task.run();
      return progress.succeeded();
    } catch (IOException | RuntimeException | Error e) {
      Failure failure = Failure.of(e);
      if (failure.reason().equals(Failure.INTERNAL)) {
        e.printStackTrace(System.err);
      }
      return progress.failed(failure);
    }
  }

  private void perform(Job job) throws IOException {
    switch (job) {
      case Job.Import task -> load(task);
      case Job.Copy task -> filling(task.target(), () -> LocalCopy.run(task, progress));
      case Job.Send task -> Sender.run(task, patience, progress);
      case Job.Receive task -> filling(task.target(), () -> Receiver.run(task, patience, progress));
      case Job.MeasureImage task -> importer(task.source()).measure();
      case Job.MeasureVolume task -> {
        try (var volume = new SourceVolume(task.source())) {
          progress.virtualSize(volume.diskBytes());
        }
      }
      case Job.Upload task ->
          UploadServer.run(
              task, body -> filling(task.target(), () -> receive(task, body)), progress);
      case Job.Poll task -> Poller.run(task, patience, progress);
      case Job.Mount _ -> {}
    }
  }

  private void load(Job.Import job) throws IOException {
    filling(
        job.target(),
        () -> {
          if (job.content() == Job.Content.ARCHIVE
              && job.source().kind() != ImageSource.Kind.BLANK) {
            importer(job.source()).unpack(job.target());
            return;
          }
          try (Disk disk = Disk.forImport(job.target())) {
            if (job.source().kind() == ImageSource.Kind.BLANK) {
              blank(disk, job.target());
            } else {
              importer(job.source()).fill(disk);
            }
          }
        });
  }

  /** A blank device is left as it is, unless it is to be allocated. */
  private void blank(Disk disk, Target target) throws IOException {
    if (!disk.isFilled() && (!target.volume().block() || target.preallocate())) {
      disk.begin(false);
      disk.commit(0, null, false);
    }
  }

  private void receive(Job.Upload job, Origin body) throws IOException {
    var importer = new Importer(body, job.source(), temporary, patience, progress);
    if (job.content() == Job.Content.ARCHIVE) {
      importer.unpack(job.target());
      return;
    }
    try (Disk disk = Disk.forImport(job.target())) {
      importer.fill(disk);
    }
  }

  /** A volume that is full stays full, so that is reported once and not retried. */
  private void filling(Target target, Task task) throws IOException {
    try {
      task.run();
    } catch (OsError e) {
      if (!e.isOutOfSpace()) {
        throw e;
      }
      Report now = progress.running();
      long needed = Math.max(now.virtualSize(), Math.max(now.totalBytes(), now.doneBytes()));
      // A preallocated disk takes all that it is grown to, and a blank one has no size of its own.
      if (target.preallocate()) {
        needed =
            Math.max(needed, target.diskBytes() > 0 ? target.diskBytes() : target.claimBytes());
      }
      throw Failure.permanent(
          "TooSmall",
          ("DataVolume too small to contain image: it needs up to %d bytes, and the volume of"
                  + " %d bytes is full (%s)")
              .formatted(needed, target.claimBytes(), e.getMessage()));
    }
  }

  Importer importer(ImageSource source) throws IOException {
    return new Importer(
        Origin.of(source, patience, progress), source, temporary, patience, progress);
  }
}
