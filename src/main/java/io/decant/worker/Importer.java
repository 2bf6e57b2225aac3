package io.decant.worker;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Target;
import io.decant.worker.format.Format;
import io.decant.worker.format.Formats;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Checksum;
import io.decant.worker.io.Cursor;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.Spool;
import io.decant.worker.io.Verified;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import io.decant.worker.sink.Workspace;
import io.decant.worker.source.Origin;
import io.decant.worker.source.Selection;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import io.decant.worker.tree.TreeWriter;
import io.decant.worker.unwrap.Extraction;
import io.decant.worker.unwrap.Unwrapper;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The import pipeline: source, unwrapping, disk format, extents, sink. */
public final class Importer {
  /** Stands in for the volume's size when there is no volume yet. */
  private static final long MAX_MEASURED = 1L << 40;

  /** What an archive may hold beside its disk. */
  private static final long EXTRA_BYTES = 8L << 30;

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
        download -> {
          try (Format format = download.recognise()) {
            progress.virtualSize(format.virtualSize());
            disk.require(format.virtualSize());
            long size = format.write(disk, download.begin(disk, format));
            download.finish();
            progress.virtualSize(size);
            disk.keepLabels(progress.running().labels());
            disk.commit(size, null, false);
          }
        });
  }

  /** Unpacks a tar archive at the root of a Filesystem volume. */
  public void unpack(Target target) throws IOException {
    if (target.volume().block()) {
      throw Failure.permanent("InvalidTarget", "an archive cannot be unpacked into a Block volume");
    }
    try (Workspace volume = Workspace.inspect(target)) {
      if (!volume.isFilled()) {
        read(
            Math.max(target.claimBytes(), volume.root().freeBytes()),
            download -> {
              Extraction archive = download.archive();
              try (var tree = new TreeWriter(volume, false)) {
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
        download -> {
          try (Format format = download.recognise()) {
            progress.virtualSize(format.measure());
            layers.addAll(download.layers(format));
          }
        });
    return layers;
  }

  private void read(long capacity, Pass pass) throws IOException {
    var scratch = new Spool.Scratch(temporary, 2 * capacity + 64L * Memory.MIB, progress);
    Checksum checksum = settings.checksum() == null ? null : Checksum.parse(settings.checksum());
    boolean spoolAll = false;
    for (int failures = 1; ; failures++) {
      try (var download = new Download(origin.open(), checksum, scratch, spoolAll)) {
        pass.run(download);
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
        retryPolicy.pauseOrThrow(fault, failures, progress);
      }
    }
  }

  /** The opened source, and the layers that are read through it. */
  private final class Download implements Closeable {
    private final Origin.Opened opened;
    private final @Nullable Verified verified;
    private final Unwrapper unwrapper;
    private final Spool.Scratch scratch;
    private final boolean spoolAll;
    private ByteSource innermost;
    private @Nullable ByteSource spooled;

    Download(
        Origin.Opened opened, @Nullable Checksum checksum, Spool.Scratch scratch, boolean spoolAll)
        throws Failure {
      this.opened = opened;
      this.scratch = scratch;
      this.spoolAll = spoolAll;
      this.verified =
          checksum == null ? null : new Verified(opened.bytes(), checksum, "the download");
      this.innermost = verified == null ? opened.bytes() : verified;
      this.unwrapper = new Unwrapper(innermost, scratch.limit() + EXTRA_BYTES);
    }

    Format recognise() throws IOException {
      Peeked image = unwrapper.disk(settings.member());
      if (spoolAll) {
        spooled = Spool.whole(image, scratch, "the image uses some of its bytes twice");
        image = new Peeked(spooled);
      }
      innermost = image;
      Format format = Formats.recognise(image, opened.declaredType(), scratch);
      Log.info("The source is " + String.join(" > ", layers(format)));
      return format;
    }

    Extraction archive() throws IOException {
      Peeked file = unwrapper.decompress();
      innermost = file;
      return new Extraction(file, opened.declaredType());
    }

    List<String> layers(Format format) {
      var names = new ArrayList<>(unwrapper.layers());
      names.add(format.name());
      return names;
    }

    Checkpoints begin(Disk disk, Format format) throws IOException {
      String version = format.version();
      String identity = version.isEmpty() ? "" : Selection.of(settings) + " " + version;
      Verified checked = verified;
      var checkpoints =
          new Checkpoints(
              disk,
              identity,
              opened.bytes().size(),
              () -> checked == null ? "" : checked.state(),
              progress);
      if (checked != null && !checkpoints.resumed().digest().isEmpty()) {
        checked.resume(checkpoints.resumed().digest());
      }
      return checkpoints;
    }

    /** Runs the checks of every layer. */
    void finish() throws IOException {
      innermost.finish();
    }

    @Override
    public void close() throws IOException {
      try (unwrapper) {
        if (spooled != null) {
          spooled.close();
        }
      }
    }
  }
}
