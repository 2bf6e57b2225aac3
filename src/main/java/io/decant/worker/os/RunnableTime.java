package io.decant.worker.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** How long a thread has run or been ready to, which includes its waits under a CPU limit. */
public final class RunnableTime {
  private RunnableTime() {}

  /** In nanoseconds; zero on a kernel that does not count it. */
  public static long ofThisThread() {
    try {
      String[] fields = Files.readString(Path.of("/proc/thread-self/schedstat")).split(" ", 3);
      return Long.parseLong(fields[0]) + Long.parseLong(fields[1]);
    } catch (IOException uncounted) {
      return 0;
    }
  }
}
