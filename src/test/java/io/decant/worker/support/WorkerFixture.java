package io.decant.worker.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Host;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.Worker;
import io.decant.worker.status.RetryPolicy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** A folder in which a test makes images, and runs the worker in this JVM. */
public final class WorkerFixture {
  public static final int MIB = 1 << 20;
  public static final RetryPolicy HASTY =
      new RetryPolicy(Duration.ofSeconds(20), 4, Duration.ofMillis(2), Duration.ofSeconds(30));

  private final Path folder;
  private RetryPolicy retryPolicy = HASTY;
  private int volumes;

  public WorkerFixture(Path folder) {
    this.folder = folder;
  }

  public Path path(String name) {
    return folder.resolve(name);
  }

  public String sh(String script, String... arguments) {
    return Host.run(folder, script, arguments);
  }

  public void stallAfter(Duration silence) {
    retryPolicy = new RetryPolicy(silence, HASTY.attempts(), HASTY.firstPause(), HASTY.peer());
  }

  public Path write(String name, byte[] bytes) {
    try {
      Files.createDirectories(path(name).getParent());
      return Files.write(path(name), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public byte[] read(String name) {
    try {
      return Files.readAllBytes(path(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A directory as a Secret or ConfigMap is mounted, from keys and values in turn. */
  public String mount(String name, String... keysAndValues) {
    for (int i = 0; i < keysAndValues.length; i += 2) {
      write(name + "/" + keysAndValues[i], keysAndValues[i + 1].getBytes(StandardCharsets.UTF_8));
    }
    return path(name).toString();
  }

  public static byte[] noise(long seed, int length) {
    var bytes = new byte[length];
    new SplittableRandom(seed).nextBytes(bytes);
    return bytes;
  }

  /** Writes a 6 MiB disk of noise, a hole and a compressible run. */
  public Path disk(String name, long seed) {
    byte[] bytes = new byte[6 * MIB];
    System.arraycopy(noise(seed, 300_000), 0, bytes, 0, 300_000);
    Arrays.fill(bytes, 4 * MIB + 123, 5 * MIB, (byte) 7);
    bytes[bytes.length - 1] = 1;
    return write(name, bytes);
  }

  /** A new, empty Filesystem volume in which a disk is not grown. */
  public Target volume() {
    return volume(1L << 30);
  }

  public Target volume(long bytes) {
    try {
      Path root = Files.createDirectory(path("volume-" + ++volumes));
      return new Target(
          new Volume(root.toString(), false),
          "claim-" + volumes,
          "claim",
          false,
          bytes,
          0,
          1,
          false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Worker worker() {
    return new Worker(folder, retryPolicy);
  }

  public Result run(Job job, Target target) {
    return new Result(worker().run(job), Path.of(target.volume().path()));
  }

  public Result load(ImageSourceBuilder source, Target target) {
    return run(new Job.Import(source.build(), Job.Content.DISK, target), target);
  }

  public Result load(ImageSourceBuilder source) {
    return load(source, volume());
  }

  public Result load(String file) {
    return load(ImageSourceBuilder.file(path(file)));
  }

  public Result unpack(String file) {
    Target target = volume();
    return run(
        new Job.Import(ImageSourceBuilder.file(path(file)).build(), Job.Content.ARCHIVE, target),
        target);
  }

  /** Every entry's type, mode, time, link count, target and content, to compare trees by. */
  public String listing(Path root) {
    return sh(
        """
        cd "$1"
        find . -mindepth 1 -path ./lost+found -prune -o -printf '%y %m %T@ %n %p %l\\n' | LC_ALL=C sort | cat -v
        find . -path ./lost+found -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0r cksum | cat -v
        """,
        root.toString());
  }

  /** How a job ended, and the volume that it was to fill. */
  public record Result(Report report, Path root) {
    public Path disk() {
      return root.resolve(Volume.DISK_FILE);
    }

    public Result succeeded() {
      assertThat(report.state()).as("%s", report).isEqualTo(Report.State.SUCCEEDED);
      assertThat(report.doneBytes()).isEqualTo(report.totalBytes());
      return this;
    }

    public void holds(Path expected) {
      succeeded();
      assertThat(root.toFile().list()).containsExactly(Volume.DISK_FILE);
      try {
        assertThat(Files.mismatch(disk(), expected)).as("the first differing byte").isEqualTo(-1);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    public void failed(String reason, String... words) {
      ended(Report.State.FAILED, reason, words);
    }

    public void willRetry(String reason, String... words) {
      ended(Report.State.RETRY, reason, words);
    }

    private void ended(Report.State state, String reason, String... words) {
      assertThat(report.state() + " " + report.reason())
          .as("%s", report)
          .isEqualTo(state + " " + reason);
      List.of(words).forEach(word -> assertThat(report.message()).contains(word));
      assertThat(disk()).doesNotExist();
    }
  }
}
