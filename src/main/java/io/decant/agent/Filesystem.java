package io.decant.agent;

import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The filesystems that an image may hold. A disk is an image file or its loop device. */
enum Filesystem {
  EXT4("ext4", "defaults"),
  // A clone has its source's UUID.
  XFS("xfs", "nouuid");

  private static final long CAP_SYS_RESOURCE = 1L << 24;

  private final String type;
  private final String mountOptions;

  Filesystem(String type, String mountOptions) {
    this.type = type;
    this.mountOptions = mountOptions;
  }

  /** Empty for a Block volume, whose content the agent never interprets. */
  static Optional<Filesystem> of(VolumeSpec spec) throws IOException {
    return switch (spec.fsType()) {
      case "" -> Optional.empty();
      case "ext4" -> Optional.of(EXT4);
      case "xfs" -> Optional.of(XFS);
      default -> throw new IOException("The agent cannot make a filesystem " + spec.fsType() + ".");
    };
  }

  void format(Path image) throws IOException {
    switch (this) {
      // The default profile keeps a small volume efficient when it is expanded.
      case EXT4 ->
          Programs.run(
              "mkfs.ext4", "-qF", "-m0", "-Tdefault", "-Elazy_journal_init=1", image.toString());
      case XFS -> Programs.run("mkfs.xfs", "-q", image.toString());
    }
    whileMounted(image, "chmod 777 /tmp");
  }

  /** Never falls back to read-only, which would hide a fault from the pod. */
  void mount(Path device, Path target, List<String> options) throws IOException {
    String all =
        Stream.concat(Stream.of(mountOptions), options.stream()).collect(Collectors.joining(","));
    Programs.run("mount", "-nw", "-t", type, "-o", all, device.toString(), target.toString());
  }

  /** Writes out what a mount of the device holds in memory. */
  void flush(Path device) throws IOException {
    if (isMounted(device)) {
      whileMounted(device, "sync --file-system /tmp");
    }
  }

  String fingerprint(Path device) throws IOException {
    // Beside a read-only mount, a warning comes first.
    return whileMounted(device, DirectoryMedium.fingerprintScript("/tmp"))
        .lines()
        .toList()
        .getLast();
  }

  /** The kernel asks more for ext4 than a container may have been given. */
  boolean canGrowMounted() throws IOException {
    return this == XFS
        || Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("CapEff:"))
            .map(line -> Long.parseUnsignedLong(line.substring("CapEff:".length()).strip(), 16))
            .anyMatch(capabilities -> (capabilities & CAP_SYS_RESOURCE) != 0);
  }

  /**
   * The kernel does it through the journal, so it may be cut off, and a pod may mount meanwhile.
   */
  void growMounted(Path disk) throws IOException {
    whileMounted(disk, this == XFS ? "xfs_growfs /tmp >/dev/null" : "resize2fs \"$1\"");
  }

  /** Only for a file that is thrown away if this is cut off. */
  void growCopy(Path image) throws IOException {
    if (this == XFS) {
      growMounted(image);
    } else {
      // Status 1 is a repair that succeeded, such as replaying the journal.
      String script = "e2fsck -fp \"$1\" || [ $? = 1 ]; resize2fs \"$1\"";
      Programs.run("sh", "-ec", script, "sh", image.toString());
    }
  }

  /** In any mount namespace. */
  private boolean isMounted(Path device) {
    return Files.exists(Path.of("/sys/fs", type).resolve(device.getFileName()));
  }

  /** A second mount of a device shares the first one's state, so this is safe beside a pod. */
  private String whileMounted(Path disk, String script) throws IOException {
    return Programs.runWithPrivateMounts(
        "mount -n -t \"$2\" -o \"$3,nodev,nosuid\" \"$1\" /tmp\n" + script + "\numount -n /tmp",
        disk.toString(),
        type,
        mountOptions);
  }
}
