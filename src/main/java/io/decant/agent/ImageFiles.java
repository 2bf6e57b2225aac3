package io.decant.agent;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import io.decant.agent.NativeFile.Allocation;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;

/** The length and the blocks of image files. */
final class ImageFiles {
  /** XFS wants as much free space as is asked for at once, even where it is allocated already. */
  private static final long ALLOCATION_STEP = 16 << 20;

  private ImageFiles() {}

  static void lengthen(Path image, long bytes) throws IOException {
    try (var file = new RandomAccessFile(image.toFile(), "rw")) {
      if (file.length() < bytes) {
        file.setLength(bytes);
      }
    }
  }

  /**
   * Allocates the holes in the first {@code bytes}, if the pool's filesystem can. Blocks that are
   * shared stay shared.
   */
  static void reserve(Path image, long bytes) throws IOException {
    if (unallocated(image, bytes) > image.toFile().getUsableSpace()) {
      throw poolFull(bytes);
    }
    try (NativeFile file = NativeFile.forWriting(image)) {
      boolean refused = false;
      for (long at = 0; at < bytes; at += ALLOCATION_STEP) {
        Allocation step = file.allocate(at, Math.min(ALLOCATION_STEP, bytes - at));
        if (step == Allocation.UNSUPPORTED) {
          return;
        }
        refused |= step == Allocation.NO_SPACE;
      }
      if (refused && unallocated(image, bytes) > 0) {
        throw poolFull(bytes);
      }
    }
    Optional<ReflinkFilesystem> nested = ReflinkFilesystem.holding(image);
    if (nested.isPresent() && !nested.get().reserveBlocksOf(image)) {
      throw poolFull(bytes);
    }
  }

  static long unallocated(Path image, long bytes) throws IOException {
    return Math.max(
        0, bytes - 512 * Long.parseLong(Programs.run("stat", "-c%b", image.toString())));
  }

  /** By reflink if possible. The copy may lack the holes at the end. */
  static void copy(Path source, Path target) throws IOException {
    if (!reflink(source, target)) {
      copyData(source, target);
    }
  }

  /** One step, during which the source's writes wait. False if the filesystem cannot do it. */
  static boolean reflink(Path source, Path target) throws IOException {
    try {
      Programs.run("cp", "--reflink=always", "--", source.toString(), target.toString());
      return true;
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException noReflink) {
      return false;
    }
  }

  /** cp would read every zero of a reserved image, since it does not look sparse. */
  private static void copyData(Path source, Path target) throws IOException {
    try (NativeFile map = NativeFile.forReading(source);
        FileChannel from = FileChannel.open(source);
        FileChannel to = FileChannel.open(target, CREATE, WRITE, TRUNCATE_EXISTING)) {
      for (long at = map.nextData(0); at >= 0; at = map.nextData(at)) {
        long end = map.nextHole(at);
        while (at < end) {
          long copied = from.transferTo(at, end - at, to.position(at));
          if (copied == 0) {
            throw new IOException(source + " became shorter while it was copied.");
          }
          at += copied;
        }
        // Reserved blocks that were read ahead would count as data.
        map.dropCache();
      }
    }
  }

  private static PoolFullException poolFull(long bytes) {
    return new PoolFullException("an image of " + (bytes >> 20) + " MiB");
  }
}
