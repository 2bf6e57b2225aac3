package io.decant.worker;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Quantities;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.worker.copy.LocalCopy;
import io.decant.worker.copy.Receiver;
import io.decant.worker.copy.Sender;
import io.decant.worker.copy.SourceVolume;
import io.decant.worker.os.Directory;
import io.decant.worker.os.OsError;
import io.decant.worker.poll.Poller;
import io.decant.worker.sink.Disk;
import io.decant.worker.sink.DiskGrowth;
import io.decant.worker.sink.Workspace;
import io.decant.worker.source.Origin;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import io.decant.worker.upload.UploadServer;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Runs one job to its final report. */
public final class Worker {
  private final Path temporary;
  private final RetryPolicy retryPolicy;
  private final Progress progress;

  /** Something that moves bytes. */
  interface Task {
    void run() throws IOException;
  }

  /** {@code temporary} is a directory for spools. */
  public Worker(Path temporary, RetryPolicy retryPolicy) {
    this(temporary, retryPolicy, new Progress());
  }

  public Worker(Path temporary, RetryPolicy retryPolicy, Progress progress) {
    this.temporary = temporary;
    this.retryPolicy = retryPolicy;
    this.progress = progress;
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
      case Job.Send task -> Sender.run(task, retryPolicy, progress);
      case Job.Receive task ->
          filling(task.target(), () -> Receiver.run(task, retryPolicy, progress));
      case Job.MeasureImage task -> importer(task.source()).measure();
      case Job.MeasureVolume task -> {
        try (var volume = new SourceVolume(task.source())) {
          progress.virtualSize(volume.diskBytes());
        }
      }
      case Job.Upload task -> filling(task.target(), () -> serve(task));
      case Job.Poll task -> Poller.run(task, retryPolicy, progress);
      case Job.GrowDisk task -> DiskGrowth.run(task, progress);
      case Job.Mount _ -> {}
    }
  }

  private void load(Job.Import job) throws IOException {
    filling(
        job.target(),
        () -> {
          if (job.content() == Job.Content.ARCHIVE
              && job.source().kind() != ImageSource.Kind.BLANK) {
            importer(job.source()).unpack(job.target(), job.preserveOwnership());
            return;
          }
          try (Disk disk = Disk.forImport(job.target())) {
            if (job.source().kind() != ImageSource.Kind.BLANK) {
              importer(job.source()).fill(disk);
            } else if (!disk.isFilled()) {
              disk.blank();
            }
          }
        });
  }

  private void serve(Job.Upload job) throws IOException {
    UploadServer.run(
        job,
        (body, checksum) -> filling(job.target(), () -> receive(job, body, checksum)),
        progress);
  }

  private void receive(Job.Upload job, Origin body, @Nullable String checksum) throws IOException {
    var importer = new Importer(body, job.source(checksum), temporary, retryPolicy, progress);
    if (job.content() == Job.Content.ARCHIVE) {
      importer.unpack(job.target(), job.preserveOwnership());
      return;
    }
    try (Disk disk = Disk.forImport(job.target())) {
      importer.fill(disk);
    }
  }

  /** A receipt of this attempt ends the job before its source is looked at. */
  private boolean isFilled(Target target) throws IOException {
    if (target.volume().block()) {
      return false;
    }
    try (Workspace volume = Workspace.inspect(target)) {
      if (volume.isFilled()) {
        progress.labels(volume.labels());
      }
      return volume.isFilled();
    }
  }

  /** Names the target's own faults. */
  private void filling(Target target, Task task) throws IOException {
    try {
      if (!isFilled(target)) {
        task.run();
      }
    } catch (OsError e) {
      if (!target.volume().block() && e.isDamage() && e.isWithin(target.volume().path())) {
        throw Failure.retry(
            Failure.VOLUME_DAMAGED, "the volume's filesystem is damaged: " + e.getMessage());
      }
      throw e.isOutOfSpace() ? full(target, e) : e;
    }
  }

  /** A full volume stays full, but a pool's other users may make room. */
  private Failure full(Target target, OsError e) throws IOException {
    String lack = "is full";
    if (!target.volume().block()) {
      try (Directory root = Directory.at(target.volume().path())) {
        lack = root.isOutOfInodes() ? "has no inodes left" : lack;
      }
    }
    if (target.pool() != null && e.is(OsError.ENOSPC)) {
      return Failure.retry("PoolFull", target.pool() + " " + lack);
    }
    Report now = progress.running();
    long needed = Math.max(now.virtualSize(), Math.max(now.totalBytes(), now.doneBytes()));
    // A preallocated disk takes all that it is grown to, and a blank one has no size of its own.
    if (target.preallocate()) {
      needed = Math.max(needed, target.diskBytes() > 0 ? target.diskBytes() : target.claimBytes());
    }
    return Failure.permanent(
        "TooSmall",
        "DataVolume too small to contain image: it needs up to %s, and the volume of %s %s (%s)"
            .formatted(
                Quantities.text(needed),
                Quantities.text(target.claimBytes()),
                lack,
                e.getMessage()));
  }

  Importer importer(ImageSource source) throws IOException {
    return new Importer(
        Origin.of(source, retryPolicy, progress), source, temporary, retryPolicy, progress);
  }
}
