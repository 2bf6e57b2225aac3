package io.decant.worker.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The kernel's list of mounts, which alone tells a read-only mount from a read-only filesystem. */
final class MountTable {
  private static final String MOUNT_ID = "mnt_id:";
  private static final int OPTIONS_FIELD = 5;

  private MountTable() {}

  /** Whether the directory was mounted for writing, whatever has become of its filesystem. */
  static boolean isReadWrite(Directory directory) throws IOException {
    String id =
        Files.readAllLines(Path.of("/proc/self/fdinfo/" + directory.fd()), ISO_8859_1).stream()
            .filter(line -> line.startsWith(MOUNT_ID))
            .map(line -> line.substring(MOUNT_ID.length()).strip())
            .findFirst()
            .orElse("");
    return Files.readAllLines(Path.of("/proc/self/mountinfo"), ISO_8859_1).stream()
        .map(line -> line.split(" ", -1))
        .anyMatch(fields -> fields[0].equals(id) && fields[OPTIONS_FIELD].startsWith("rw"));
  }
}
