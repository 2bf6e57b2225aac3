package io.decant.worker;

import io.decant.protocol.ImageSource;
import io.decant.worker.format.Format;
import io.decant.worker.format.Formats;
import io.decant.worker.io.Cursor;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.Source;
import io.decant.worker.io.Spool;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import io.decant.worker.source.Origin;
import io.decant.worker.source.Urls;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Patience;
import io.decant.worker.status.Progress;
import java.io.IOException;
import java.nio.file.Path;

/** The import pipeline: source, unwrapping, disk format, extents, sink. */
final class Importer {
  private final Origin origin;
  private final ImageSource settings;
  private final Path temporary;
  private final Patience patience;
  private final Progress progress;

  Importer(
      Origin origin, ImageSource settings, Path temporary, Patience patience, Progress progress) {
    this.origin = origin;
    this.settings = settings;
    this.temporary = temporary;
    this.patience = patience;
    this.progress = progress;
  }

  void fill(Disk disk) throws IOException {
    boolean spoolAll = false;
    for (int failures = 1; ; failures++) {
      try {
        fillOnce(disk, spoolAll);
        return;
      } catch (Cursor.Gone e) {
        if (!origin.repeatable() || spoolAll) {
          throw Failure.unsupported(Failure.describe(e));
        }
        spoolAll = true;
      } catch (IOException e) {
        Failure fault = Failure.of(e);
        if (!fault.asksToStartAgain() || !origin.repeatable()) {
          throw e;
        }
        patience.pauseOrThrow(fault, failures, progress);
      }
    }
  }

  private void fillOnce(Disk disk, boolean spoolAll) throws IOException {
    var scratch = new Spool.Scratch(temporary, 2 * disk.capacity() + 64L * Memory.MIB, progress);
    Origin.Opened opened = origin.open();
    try (Source fetched = opened.bytes();
        Source image =
            spoolAll ? Spool.whole(fetched, scratch, "the image shares its clusters") : fetched;
        Format format = Formats.recognise(new Peeked(image), opened.declaredType(), scratch)) {
      Log.info("The image is " + format.name());
      progress.virtualSize(format.virtualSize());
      if (disk.isFilled()) {
        return;
      }
      disk.require(format.virtualSize());
      String version = format.version();
      String identity = version.isEmpty() ? "" : Urls.redact(settings.url()) + " " + version;
      var checkpoints = new Checkpoints(disk, identity, fetched.size(), () -> "", progress);
      long size = format.write(disk, checkpoints);
      image.finish();
      progress.virtualSize(size);
      disk.commit(size, null, false);
    }
  }

  void measure() throws IOException {
    var scratch = new Spool.Scratch(temporary, Long.MAX_VALUE, progress);
    Origin.Opened opened = origin.open();
    try (Source image = opened.bytes();
        Format format = Formats.recognise(new Peeked(image), opened.declaredType(), scratch)) {
      progress.virtualSize(format.measure());
    }
  }
}
