package io.decant.worker;

import io.decant.protocol.ImageSource;
import io.decant.worker.format.Format;
import io.decant.worker.format.Formats;
import io.decant.worker.format.SplitVmdk;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Checksum;
import io.decant.worker.io.Cursor;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.SpareRoom;
import io.decant.worker.io.Spool;
import io.decant.worker.io.Verified;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OsError;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import io.decant.worker.source.Origin;
import io.decant.worker.source.Selection;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import io.decant.worker.unwrap.Extraction;
import io.decant.worker.unwrap.Unwrapper;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One opening of the source, and the layers that are read through it. */
final class Download implements Closeable {
  /** What an archive may hold beside its disk. */
  private static final long EXTRA_BYTES = 8L << 30;

  private final Origin origin;
  private final ImageSource settings;
  private final Progress progress;
  private final @Nullable Disk disk;
  private final Set<Caution> cautions;
  private final Journal journal;
  private final Spool.Scratch scratch;
  private final String selection;
  private @Nullable Layers layers;
  private @Nullable ByteSource innermost;
  private @Nullable ByteSource spooled;
  private long virtualSize = ByteSource.UNKNOWN;
  private boolean spooledInVolume;

  /** What went wrong in an earlier pass, and must be done in another way. */
  enum Caution {
    DO_NOT_RESUME,
    SPOOL_ON_NODE,
    SPOOL_ALL
  }

  /** The target, if that is a disk; how much it holds; and the node's directory for spools. */
  record Room(@Nullable Disk disk, long capacity, Path temporary) {}

  /** {@code verified} is the user's checksum, if there is one. */
  private record Layers(Origin.Opened source, @Nullable Verified verified, Unwrapper unwrapper) {}

  Download(Origin origin, ImageSource settings, Room room, Set<Caution> cautions, Progress progress)
      throws IOException {
    this.origin = origin;
    this.settings = settings;
    this.progress = progress;
    this.disk = room.disk();
    this.cautions = cautions;
    this.selection = Selection.of(settings);
    this.journal = new Journal(this::storedState);
    this.scratch =
        new Spool.Scratch(
            room.temporary(), this::spareRoom, 2 * room.capacity() + 64L * Memory.MIB, progress);
  }

  private String streamIdentity(String version) {
    return version.isEmpty() ? "" : selection + " stream " + version + " " + settings.checksum();
  }

  private byte[] storedState(String version) {
    return disk != null && cautions.isEmpty() && Checkpoints.isStored(disk, streamIdentity(version))
        ? disk.storedState()
        : new byte[0];
  }

  private Optional<SpareRoom> spareRoom() throws IOException {
    if (disk == null
        || virtualSize == ByteSource.UNKNOWN
        || cautions.contains(Caution.SPOOL_ON_NODE)) {
      return Optional.empty();
    }
    spooledInVolume = true;
    return disk.spareRoom(virtualSize);
  }

  /** A saved state may not suit this worker's libraries, so it is doubted before the file is. */
  Optional<Caution> remedyFor(Exception fault) {
    boolean gone = fault instanceof Cursor.Gone;
    if (journal.isResumed()
        && (gone || fault instanceof RuntimeException || Failure.of(fault).isDamage())) {
      return Optional.of(Caution.DO_NOT_RESUME);
    }
    if (spooledInVolume && fault instanceof OsError os && os.isOutOfSpace()) {
      return Optional.of(Caution.SPOOL_ON_NODE);
    }
    return gone ? Optional.of(Caution.SPOOL_ALL) : Optional.empty();
  }

  private Layers open() throws IOException {
    Checksum checksum = settings.checksum() == null ? null : Checksum.parse(settings.checksum());
    Origin.Opened source = origin.open(journal);
    Verified verified =
        checksum == null ? null : new Verified(source.bytes(), checksum, "the download");
    ByteSource file = verified == null ? source.bytes() : verified;
    layers =
        new Layers(source, verified, new Unwrapper(file, scratch.limit() + EXTRA_BYTES, journal));
    return layers;
  }

  Format recognise() throws IOException {
    Layers opened = open();
    ByteSource image =
        opened.unwrapper().disk(opened.source().isMember() ? null : settings.member());
    Format format;
    if (image instanceof Peeked file) {
      if (cautions.contains(Caution.SPOOL_ALL)) {
        journal.stop();
        spooled = Spool.whole(file, scratch, "the image uses some of its bytes twice");
        file = new Peeked(spooled, journal);
      }
      innermost = file;
      format = Formats.recognise(file, opened.source().declaredType(), scratch, journal);
    } else {
      journal.stop();
      innermost = image;
      format = new SplitVmdk(opened.unwrapper().extents().orElseThrow(), scratch);
    }
    virtualSize = format.virtualSize();
    Log.info("The source is " + String.join(" > ", layers(format)));
    return format;
  }

  Extraction archive(boolean withOwners) throws IOException {
    Layers opened = open();
    Peeked file = opened.unwrapper().decompress();
    innermost = file;
    return new Extraction(file, opened.source().declaredType(), withOwners);
  }

  List<String> layers(Format format) {
    var names = new ArrayList<>(Objects.requireNonNull(layers).unwrapper().layers());
    names.add(format.name());
    return names;
  }

  Checkpoints begin(Disk target, Format format) throws IOException {
    Layers opened = Objects.requireNonNull(layers);
    long total = progress.running().totalBytes();
    if (format.version().isEmpty()) {
      var stream = new Checkpoints.Stream(journal, Objects.requireNonNull(innermost));
      return new Checkpoints(target, streamIdentity(journal.version()), total, stream, progress);
    }
    journal.stop();
    Verified checked = opened.verified();
    var ranges = new Checkpoints.Ranges(() -> checked == null ? "" : checked.state());
    var checkpoints =
        new Checkpoints(target, selection + " " + format.version(), total, ranges, progress);
    if (checked != null && !checkpoints.resumed().digest().isEmpty()) {
      checked.resume(checkpoints.resumed().digest());
    }
    return checkpoints;
  }

  /** Runs the checks of every layer. */
  void finish() throws IOException {
    Objects.requireNonNull(innermost).finish();
  }

  @Override
  public void close() throws IOException {
    try (var _ = layers == null ? null : layers.unwrapper();
        var _ = spooled) {
      layers = null;
    }
  }
}
