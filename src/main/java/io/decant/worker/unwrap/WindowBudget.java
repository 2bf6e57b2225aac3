package io.decant.worker.unwrap;

import com.sun.management.OperatingSystemMXBean;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.lang.management.ManagementFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** Keeps the windows of nested decoders, taken together, within the worker's memory limit. */
final class WindowBudget {
  /** One largest window and some small ones, which fit under a limit of 256 MiB. */
  private static final long ALWAYS_ALLOWED = 144L * Memory.MIB;

  private static final long REST_OF_WORKER = 112L * Memory.MIB;
  private static final long NEEDED_FOR_THREADS = 512L * Memory.MIB;
  private static final Map<Decoder, Long> USED = new HashMap<>();

  private WindowBudget() {}

  /** A window is allocated whole but filled by degrees, so a refusal after one step is in time. */
  static synchronized void count(Decoder decoder) throws Failure {
    Long before = USED.put(decoder, decoder.memory());
    if (Objects.equals(before, USED.get(decoder))) {
      return;
    }
    long total = USED.values().stream().mapToLong(Long::longValue).sum();
    if (total > ALWAYS_ALLOWED && total + REST_OF_WORKER > memoryLimit()) {
      throw Failure.overLimit(
          "the nested compression needs windows of %d MiB in all, and so a memory limit of %d MiB"
              .formatted(total / Memory.MIB, Math.ceilDiv(total + REST_OF_WORKER, Memory.MIB)));
    }
  }

  static synchronized void release(Decoder decoder) {
    USED.remove(decoder);
  }

  /** How many threads a decoder may use, each of which has a window of its own. */
  static int threads() {
    int cores = Runtime.getRuntime().availableProcessors();
    return cores > 1 && memoryLimit() >= NEEDED_FOR_THREADS ? cores : 1;
  }

  /** The container's, or else the machine's. */
  private static long memoryLimit() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }
}
