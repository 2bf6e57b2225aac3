package io.decant.worker.unwrap;

import io.decant.worker.format.SplitVmdk;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Peeked;
import io.decant.worker.status.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Peels a file's layers, and closes them all with itself. */
public final class Unwrapper implements Closeable {
  private static final int MAX_LAYERS = 6;

  /** In an archive that is searched for a disk. */
  private static final int MAX_ENTRIES = 10_000;

  private final long limit;
  private final Journal journal;
  private final List<String> layers = new ArrayList<>();
  private ByteSource current;
  private SplitVmdk.@Nullable Archive extents;

  /** {@code limit} is the most that any layer may expand to. */
  public Unwrapper(ByteSource file, long limit, Journal journal) {
    this.journal = journal;
    this.current = file;
    this.limit = limit;
  }

  static boolean isWrapped(Peeked file) {
    String head = file.headText();
    return Tar.starts(head) || Zip.starts(head) || Compression.of(head).isPresent();
  }

  /** Whether a file of this name is a disk, or wraps what may be one. */
  public static boolean couldHoldDisk(String name, ByteSource file) throws IOException {
    return DiskSearch.couldHoldDisk(name, new Peeked(file, Journal.unused()));
  }

  /** What was peeled off, from the outside in. */
  public List<String> layers() {
    return List.copyOf(layers);
  }

  /** What is inside any compression. */
  public Peeked decompress() throws IOException {
    while (true) {
      var file = new Peeked(current, journal);
      current = file;
      Optional<Compression> compression =
          Tar.starts(file.headText()) ? Optional.empty() : Compression.of(file.headText());
      if (compression.isEmpty()) {
        return file;
      }
      enter(compression.get().label());
      current = new Decompressed(file, compression.get(), compression.get().decoder(), limit);
    }
  }

  /**
   * What is inside all compression and archives; for a disk that has {@link #extents}, the first.
   * {@code member} selects in the outermost archive.
   */
  public ByteSource disk(@Nullable String member) throws IOException {
    Peeked file = decompress();
    DiskSearch search;
    if (Tar.starts(file.headText())) {
      enter("tar");
      OvaManifest manifest =
          file.seekable()
              ? DiskSearch.survey(new Tar(file, MAX_ENTRIES, journal), member, journal)
              : new OvaManifest();
      search = new DiskSearch(new Tar(file, MAX_ENTRIES, journal), member, manifest, journal);
    } else if (Zip.starts(file.headText())) {
      enter("zip");
      var zip = new Zip(file, MAX_ENTRIES, limit);
      current = new Enclosed(file, file::finish, zip, file);
      search = new DiskSearch(zip, member, new OvaManifest(), journal);
    } else {
      return file;
    }
    Enclosed.Check checks =
        () -> {
          search.finish();
          file.finish();
        };
    current = new Enclosed(search.content(), checks, search, file);
    if (search.isSplit()) {
      extents = search;
      return current;
    }
    return disk(null);
  }

  /** Present if the disk that was found is a VMDK of several files. */
  public Optional<SplitVmdk.Archive> extents() {
    return Optional.ofNullable(extents);
  }

  private void enter(String layer) throws Failure {
    layers.add(layer);
    if (layers.size() > MAX_LAYERS) {
      throw Failure.overLimit(
          "the source is wrapped more than %d times: %s"
              .formatted(MAX_LAYERS, String.join(", ", layers)));
    }
  }

  @Override
  public void close() throws IOException {
    current.close();
  }
}
