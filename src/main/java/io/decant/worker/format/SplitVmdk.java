package io.decant.worker.format;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Lanes;
import io.decant.worker.io.Spool;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A VMDK whose descriptor and extents are files of one archive, in any order. An extent that comes
 * before the descriptor is placed by the number in its name, or else spooled.
 */
public final class SplitVmdk implements Format {
  private final Archive archive;
  private final Spool.Scratch scratch;
  private final Map<String, VmdkDescriptor.Extent> written = new HashMap<>();
  private final Map<String, ByteSource> spooled = new TreeMap<>();

  /** The files of one disk, as an archive gives them. */
  public interface Archive {
    /** The path of the extent that was found last. */
    String path();

    /** Its content, which needs no closing. */
    ByteSource content();

    /** Moves on to the next extent. False at the archive's end. */
    boolean next() throws IOException;

    /** Empty until it has been met. */
    Optional<VmdkDescriptor> descriptor();
  }

  public SplitVmdk(Archive archive, Spool.Scratch scratch) {
    this.archive = archive;
    this.scratch = scratch;
  }

  @Override
  public String name() {
    return "split VMDK";
  }

  @Override
  public long virtualSize() {
    return archive.descriptor().map(VmdkDescriptor::virtualSize).orElse(ByteSource.UNKNOWN);
  }

  @Override
  public String version() {
    return "";
  }

  @Override
  public long measure() throws IOException {
    for (boolean more = true; more && archive.descriptor().isEmpty(); ) {
      more = archive.next();
    }
    return descriptor().virtualSize();
  }

  private VmdkDescriptor descriptor() throws Failure {
    return archive
        .descriptor()
        .orElseThrow(
            () ->
                Failure.unsupported(
                    archive.path()
                        + " is one extent of a split VMDK whose descriptor is not in the archive"));
  }

  @Override
  public long write(Disk disk, Checkpoints checkpoints) throws IOException {
    long end = 0;
    do {
      String path = archive.path();
      if (written.containsKey(path) || spooled.containsKey(path)) {
        throw Failure.corrupt("the archive holds " + path + " twice");
      }
      Optional<VmdkDescriptor.Extent> listed =
          archive.descriptor().flatMap(known -> known.extentIn(path));
      if (listed.isPresent()) {
        write(listed.get(), archive.content(), disk, checkpoints);
      } else if (VmdkDescriptor.usualNumberOf(path) == written.size() + 1) {
        String type = path.matches("(?i).*-f\\d+\\.vmdk") ? "FLAT" : "SPARSE";
        var guess = new VmdkDescriptor.Extent(path, type, end, ByteSource.UNKNOWN, 0);
        end += write(guess, archive.content(), disk, checkpoints);
      } else {
        spooled.put(
            path,
            Spool.whole(
                archive.content(),
                scratch,
                "a VMDK's extents come out of order, before their descriptor"));
      }
    } while (archive.next());
    complete(descriptor(), disk, checkpoints);
    return virtualSize();
  }

  private void complete(VmdkDescriptor descriptor, Disk disk, Checkpoints checkpoints)
      throws IOException {
    for (VmdkDescriptor.Extent extent : descriptor.extents()) {
      ByteSource waiting = spooled.get(extent.path());
      if (waiting != null) {
        write(extent, waiting, disk, checkpoints);
      } else if (!extent.type().equals("ZERO") && !written.containsKey(extent.path())) {
        throw descriptor.lacks(extent);
      }
    }
    var listed = new HashSet<>(descriptor.extents());
    listed.removeIf(extent -> extent.type().equals("ZERO"));
    if (!listed.equals(Set.copyOf(written.values()))) {
      throw Failure.corrupt(
          "the extents in the archive are not those that " + descriptor.path() + " lists");
    }
  }

  /** Returns the length that the extent turned out to have. */
  private long write(
      VmdkDescriptor.Extent extent, ByteSource file, Disk disk, Checkpoints checkpoints)
      throws IOException {
    long length;
    if (extent.isFlat()) {
      length = writeFlat(extent, file, disk);
    } else if (extent.type().equals("SPARSE")) {
      try (var sparse =
          new Mapped(
              "VMDK",
              headers -> VmdkHeader.parse(headers, true),
              0,
              file,
              scratch,
              Journal.unused())) {
        length = sparse.write(disk, extent.start(), checkpoints);
      }
    } else {
      throw Failure.unsupported(extent.path() + " is a VMDK extent of the type " + extent.type());
    }
    written.put(
        extent.path(),
        new VmdkDescriptor.Extent(
            extent.path(), extent.type(), extent.start(), length, extent.skip()));
    return length;
  }

  private static long writeFlat(VmdkDescriptor.Extent extent, ByteSource file, Disk disk)
      throws IOException {
    long length = extent.length() == ByteSource.UNKNOWN ? Long.MAX_VALUE : extent.length();
    long done = 0;
    file.seek(extent.skip());
    try (var lanes = new Lanes(Memory.MIB)) {
      while (true) {
        ByteBuffer chunk = lanes.buffer().limit((int) Math.min(Memory.MIB, length - done));
        if (file.fill(chunk) == 0) {
          lanes.await();
          return done;
        }
        long offset = extent.start() + done;
        done += chunk.flip().remaining();
        disk.reserve(extent.start() + done);
        lanes.submit(data -> disk.write(offset, data));
      }
    }
  }

  @Override
  public void close() throws IOException {
    for (ByteSource file : spooled.values()) {
      file.close();
    }
  }
}
