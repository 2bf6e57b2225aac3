package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.TransparentWrapper;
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

  /** In a container image's layer, which may be a whole operating system. */
  private static final int MAX_LAYER_ENTRIES = 1_000_000;

  private final long limit;
  private final List<String> layers = new ArrayList<>();
  private ByteSource current;

  /** {@code limit} is the most that any layer may expand to. */
  public Unwrapper(ByteSource file, long limit) {
    this.current = file;
    this.limit = limit;
  }

  static boolean isWrapped(Peeked file) {
    String head = file.headText();
    return Tar.starts(head) || Zip.starts(head) || Compression.of(head).isPresent();
  }

  /** What was peeled off, from the outside in. */
  public List<String> layers() {
    return List.copyOf(layers);
  }

  /** What is inside any compression. */
  public Peeked decompress() throws IOException {
    while (true) {
      var file = new Peeked(current);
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

  /** What is inside all compression and archives. {@code member} selects in the outermost one. */
  public Peeked disk(@Nullable String member) throws IOException {
    Peeked file = decompress();
    if (Tar.starts(file.headText())) {
      enter("tar");
      if (file.seekable()) {
        DiskMember.requireOne(new Tar(file, MAX_ENTRIES), member);
      }
      current = DiskMember.find(file, new Tar(file, MAX_ENTRIES), member);
    } else if (Zip.starts(file.headText())) {
      enter("zip");
      current = DiskMember.find(file, new Zip(file, MAX_ENTRIES, limit), member);
    } else {
      return file;
    }
    return disk(null);
  }

  /** The first file below {@code disk/} in a container image's layer. It closes the layer. */
  public Optional<ByteSource> containerDisk() throws IOException {
    Peeked layer = decompress();
    var tar = new Tar(layer, MAX_LAYER_ENTRIES);
    for (Archive.Member file = tar.nextFile(); file != null; file = tar.nextFile()) {
      boolean isWhiteout = DiskMember.baseName(file.name()).startsWith(".wh.");
      if (file.name().matches("(\\./)?disk/.+") && !isWhiteout) {
        return Optional.of(
            new TransparentWrapper(file.content()) {
              @Override
              public void finish() throws IOException {
                layer.finish();
              }

              @Override
              public void close() throws IOException {
                layer.close();
              }
            });
      }
    }
    layer.finish();
    return Optional.empty();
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
