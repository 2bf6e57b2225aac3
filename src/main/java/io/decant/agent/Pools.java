package io.decant.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The node's pools, and the one place where their space is promised. */
final class Pools {
  private static final long MIB = 1 << 20;

  /** Opening a pool may run mkfs and mount, and every command asks for all pools. */
  private static final Duration RETRY_AFTER = Duration.ofSeconds(10);

  private record Failure(Instant at, String message) {}

  private final Path root;
  private final LoopDevices devices;
  private final Map<String, Failure> failures = new HashMap<>();
  private final Map<String, Pool> opened = new HashMap<>();

  Pools(Path root, LoopDevices devices) throws IOException {
    this.root = root;
    this.devices = devices;
    Files.createDirectories(root.resolve(VolumeSpec.DEFAULT_POOL));
  }

  synchronized Pool get(String name) throws IOException, Refusal {
    Path folder = root.resolve(name);
    if (!VolumeSpec.isName(name) || !Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      opened.remove(name);
      throw new Refusal(
          Result.NO_ROOM, "There is no pool " + name + ": " + folder + " is no folder.");
    }
    Pool pool = opened.get(name);
    // A disk may have been mounted there since.
    if (pool == null || !pool.isStillAt(folder)) {
      opened.remove(name);
      pool = open(name, folder);
      opened.put(name, pool);
    }
    return pool;
  }

  private Pool open(String name, Path folder) throws Refusal {
    Failure failure = failures.get(name);
    if (failure == null || failure.at().plus(RETRY_AFTER).isBefore(Instant.now())) {
      try {
        requireItsDisk(folder);
        return Pool.open(folder, devices);
      } catch (IOException fault) {
        String message = "Pool " + name + " cannot be opened: " + fault.getMessage();
        if (failure == null || !failure.message().equals(message)) {
          System.err.println(message);
        }
        failure = new Failure(Instant.now(), message);
        failures.put(name, failure);
      }
    }
    throw new Refusal(Result.NO_ROOM, failure.message());
  }

  /** Volumes that were made in a bare mount point would be hidden once its disk is back. */
  private void requireItsDisk(Path folder) throws IOException {
    Path marker = root.resolve(folder.getFileName() + ".mounted");
    boolean mounted =
        !Files.getAttribute(folder, "unix:dev").equals(Files.getAttribute(root, "unix:dev"));
    if (Files.exists(marker, NOFOLLOW_LINKS)) {
      if (!mounted) {
        throw new IOException(
            "its disk is not mounted. Mount it, or delete " + marker + " to do without it.");
      }
    } else if (mounted) {
      try {
        Files.createFile(marker);
      } catch (IOException fault) {
        // The disk below may be full, which must not cost a sound pool.
        System.err.println("Cannot write " + fault.getMessage());
      }
    }
  }

  /** Those that can be used. */
  synchronized List<Pool> all() throws IOException {
    List<Pool> usable = new ArrayList<>();
    for (Path folder : DurableFiles.list(root)) {
      try {
        usable.add(get(folder.getFileName().toString()));
      } catch (Refusal | IOException _) {
        // A command for that pool is told why.
      }
    }
    return usable;
  }

  synchronized List<PoolUsage> usage() throws IOException {
    List<Pool> all = all();
    return all.stream().map(pool -> usage(pool, all)).toList();
  }

  synchronized boolean isOvercommitted(Pool pool) throws IOException {
    PoolUsage usage = usage(pool, all());
    return usage.promised() > usage.capacity();
  }

  /** Counts a new or larger volume against its pool, if it fits. */
  synchronized void promise(Pool pool, Stored volume, double overcommit)
      throws IOException, Refusal {
    long before = pool.find(volume.spec().name()).map(old -> old.spec().poolBytes()).orElse(0L);
    long needed = volume.spec().poolBytes() - before;
    PoolUsage usage = usage(pool, all());
    if (needed > usage.room(overcommit)) {
      // Free space is named only when it decides, since it changes with every write.
      boolean promisedAway = usage.promised() + needed > usage.capacity() * overcommit;
      throw new Refusal(
          Result.NO_ROOM,
          "%d MiB are needed, but pool %s has %d MiB, of which %s%s."
              .formatted(
                  Math.ceilDiv(needed, MIB),
                  pool.name(),
                  usage.capacity() / MIB,
                  promisedAway
                      ? usage.promised() / MIB + " MiB are promised"
                      : usage.free() / MIB + " MiB are free",
                  overcommit == 1 ? "" : " (overcommit " + overcommit + ")"));
    }
    pool.remember(volume);
  }

  private static PoolUsage usage(Pool pool, List<Pool> all) {
    long promised = all.stream().filter(pool::sharesFilesystem).mapToLong(Pool::promised).sum();
    return new PoolUsage(pool.name(), pool.capacity(), pool.free(), promised);
  }
}
