package io.decant.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The clock that stamps a filesystem's files, which may tick as seldom as once a second. */
final class FilesystemClock {
  private FilesystemClock() {}

  /** Afterwards no change on this folder's filesystem gets the time of an earlier one. */
  static void awaitTick(Path folder) throws IOException {
    Object first = touch(folder);
    while (touch(folder).equals(first)) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
    }
  }

  private static Object touch(Path folder) throws IOException {
    Files.setPosixFilePermissions(folder, Files.getPosixFilePermissions(folder));
    return Files.getAttribute(folder, "unix:ctime");
  }
}
