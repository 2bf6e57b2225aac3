package io.decant.worker;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Target;
import io.decant.worker.format.Format;
import io.decant.worker.io.Cursor;
import io.decant.worker.sink.Disk;
import io.decant.worker.sink.Workspace;
import io.decant.worker.source.Origin;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import io.decant.worker.tree.TreeWriter;
import io.decant.worker.unwrap.Extraction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The import pipeline: source, unwrapping, disk format, extents, sink. */
public final class Importer {
  /** Stands in for the volume's size when there is no volume yet. */
  private static final long MAX_MEASURED = 1L << 40;

  private final Origin origin;
  private final ImageSource settings;
  private final Path temporary;
  private final RetryPolicy retryPolicy;
  private final Progress progress;

  /** One reading of the source from its start. */
  private interface Pass {
    void run(Download download) throws IOException;
  }

  /** The {@code settings} give the checksum and the member, and identify the source. */
  public Importer(
      Origin origin,
      ImageSource settings,
      Path temporary,
      RetryPolicy retryPolicy,
      Progress progress) {
    this.origin = origin;
    this.settings = settings;
    this.temporary = temporary;
    this.retryPolicy = retryPolicy;
    this.progress = progress;
  }

  /** Converts the image into the disk, and commits it. */
  public void fill(Disk disk) throws IOException {
    if (disk.isFilled()) {
      return;
    }
    read(
        disk.capacity(),
        disk,
        download -> {
          try (Format format = download.recognise()) {
            progress.virtualSize(format.virtualSize());
            disk.require(format.virtualSize());
            long size = format.write(disk, download.begin(disk, format));
            download.finish();
            format.doubt(disk).ifPresent(doubt -> progress.warn("UnrecognisedContent", doubt));
            progress.virtualSize(size);
            disk.keepLabels(progress.running().labels());
            disk.commit(size, null, false);
          }
        });
  }

  /** Unpacks a tar archive at the root of a Filesystem volume. */
  public void unpack(Target target, boolean withOwners) throws IOException {
    if (target.volume().block()) {
      throw Failure.permanent("InvalidTarget", "an archive cannot be unpacked into a Block volume");
    }
    try (Workspace volume = Workspace.inspect(target)) {
      if (!volume.isFilled()) {
        read(
            Math.max(target.claimBytes(), volume.root().freeBytes()),
            null,
            download -> {
              Extraction archive = download.archive(withOwners);
              try (var tree = new TreeWriter(volume, withOwners)) {
                if (target.pool() != null) {
                  tree.limitTo(target.claimBytes());
                }
                archive.into(tree);
                download.finish();
                tree.commit();
              }
            });
      }
    }
  }

  /** Finds the disk's size, and returns the names of the layers from the outside in. */
  List<String> measure() throws IOException {
    var layers = new ArrayList<String>();
    read(
        MAX_MEASURED,
        null,
        download -> {
          try (Format format = download.recognise()) {
            progress.virtualSize(format.measure());
            layers.addAll(download.layers(format));
          }
        });
    return layers;
  }

  /** {@code disk} is the target, if that is a disk. */
  private void read(long capacity, @Nullable Disk disk, Pass pass) throws IOException {
    Set<Download.Caution> cautions = EnumSet.noneOf(Download.Caution.class);
    for (int failures = 1; ; failures++) {
      var download =
          new Download(
              origin,
              settings,
              new Download.Room(disk, capacity, temporary),
              Set.copyOf(cautions),
              progress);
      try (download) {
        pass.run(download);
        return;
      } catch (IOException | RuntimeException e) {
        Optional<Download.Caution> caution = download.remedyFor(e);
        if (origin.repeatable() && caution.isPresent() && cautions.add(caution.get())) {
          Log.info("Starting again: " + Failure.describe(e));
        } else if (e instanceof Cursor.Gone) {
          throw Failure.unsupported(Failure.describe(e));
        } else if (origin.repeatable() && Failure.of(e).asksToStartAgain()) {
          retryPolicy.pauseOrThrow(Failure.of(e), failures, progress);
        } else {
          throw e;
        }
      }
    }
  }
}
