package io.decant.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * XFS in a sparse file, for a pool whose own filesystem has no reflinks. Only the agent's container
 * mounts it. Its volumes' loop devices keep it alive while no agent runs.
 */
record ReflinkFilesystem(Path pool) {
  private static final String MOUNT_POINT = "filesystem";

  /** No file on ext4 reaches 16 TiB. */
  private static final long LARGEST = 15L << 40;

  /** The one that holds an image, whose path ends in {@code filesystem/volumes/NAME/FILE}. */
  static Optional<ReflinkFilesystem> holding(Path image) {
    Path mountPoint = image.resolve("../../..").normalize();
    return Optional.of(new ReflinkFilesystem(mountPoint.resolve("..").normalize()))
        .filter(found -> mountPoint.endsWith(MOUNT_POINT) && found.exists());
  }

  boolean exists() {
    return Files.isRegularFile(file(), NOFOLLOW_LINKS);
  }

  void createIfNeeded() throws IOException {
    Path draft = pool.resolve(MOUNT_POINT + ".new");
    if (exists() || hasReflinks(draft)) {
      return;
    }
    ImageFiles.lengthen(draft, wantedBytes());
    // The journal is the only part that takes space from the start.
    Programs.run("mkfs.xfs", "-qf", "-mreflink=1", "-lsize=64m", draft.toString());
    DurableFiles.sync(draft);
    Files.move(draft, file(), StandardCopyOption.ATOMIC_MOVE);
    DurableFiles.sync(pool);
  }

  /** Mounts it if need be, as large as the disk below has become. */
  Path mount(LoopDevices devices) throws IOException {
    Path mountPoint = Files.createDirectories(pool.resolve(MOUNT_POINT));
    if (Files.getAttribute(mountPoint, "unix:dev").equals(Files.getAttribute(pool, "unix:dev"))) {
      ImageFiles.lengthen(file(), wantedBytes());
      // Discards give the space of deleted volumes back to the disk.
      String script =
          """
          losetup --set-capacity "$1"
          mount -n -w -t xfs -o discard,nodev,nosuid "$1" "$2"
          xfs_growfs "$2" >/dev/null
          """;
      Path device = devices.attachUnlinked(file()).path();
      Programs.run("sh", "-ec", script, "sh", device.toString(), mountPoint.toString());
    }
    return mountPoint;
  }

  /**
   * Takes from the disk below the blocks that XFS has reserved for an image. False if it is full.
   */
  boolean reserveBlocksOf(Path image) throws IOException {
    try (NativeFile inner = NativeFile.forReading(image);
        NativeFile outer = NativeFile.forWriting(file())) {
      return inner.allUnwrittenExtents(
          (offset, length) -> outer.allocate(offset, length) != NativeFile.Allocation.NO_SPACE);
    }
  }

  private Path file() {
    return pool.resolve(MOUNT_POINT + ".img");
  }

  private long wantedBytes() {
    return Math.min(pool.toFile().getTotalSpace(), LARGEST) >> 20 << 20;
  }

  private boolean hasReflinks(Path draft) throws IOException {
    Path copy = pool.resolve(MOUNT_POINT + ".test");
    try {
      return ImageFiles.reflink(Files.write(draft, new byte[1]), copy);
    } finally {
      Files.deleteIfExists(draft);
      Files.deleteIfExists(copy);
    }
  }
}
