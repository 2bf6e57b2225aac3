package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Report;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Images;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Damages images at random. Each must be refused by name or, if QEMU reads it as well, give QEMU's
 * bytes. {@code ./dev fuzz [SECONDS [SEED]]} runs this for longer than the tests do.
 */
public final class Fuzz {
  private static final Set<String> REFUSALS =
      Set.of(
          "CorruptImage",
          "UnsupportedFormat",
          "LimitExceeded",
          "TooSmall",
          "SeveralDisks",
          "UnsafePath");
  private static final List<String> WRAPPERS =
      List.of(
          "gzip <disk",
          "xz -0 <disk",
          "zstd <disk",
          "bzip2 <disk",
          "tar -Sc --mtime=@0 disk",
          "tar -Sc --mtime=@0 --format=pax disk",
          "zip -q - disk | cat");
  private static final int ROUNDS = 12;

  private Fuzz() {}

  public static void main(String[] arguments) throws IOException {
    Instant end =
        Instant.now().plusSeconds(arguments.length > 0 ? Long.parseLong(arguments[0]) : 300);
    long first = arguments.length > 1 ? Long.parseLong(arguments[1]) : end.toEpochMilli();
    long seed = first;
    int findings = 0;
    for (; Instant.now().isBefore(end); seed++) {
      var fixture = new WorkerFixture(Files.createTempDirectory("decant-fuzz"));
      try {
        run(fixture, seed);
        fixture.sh("rm -rf \"$PWD\"");
      } catch (AssertionError finding) {
        findings++;
        System.out.printf(
            "Seed %d, kept in %s: %s%n", seed, fixture.path(""), finding.getMessage());
      }
    }
    System.out.printf(
        "%d damaged files from seed %d on, %d findings%n",
        (seed - first) * ROUNDS, first, findings);
    System.exit(findings == 0 ? 0 : 1);
  }

  /** The seed chooses the format too. */
  static void run(WorkerFixture fixture, long seed) throws IOException {
    Images.Kind[] kinds = Images.Kind.values();
    int choice = Math.floorMod(seed, kinds.length + WRAPPERS.size());
    if (choice < kinds.length) {
      Images.random(fixture, kinds[choice], seed);
    } else {
      fixture.disk("dense", seed);
      fixture.sh(
          "cp --sparse=always dense disk; (" + WRAPPERS.get(choice - kinds.length) + ") >image");
    }
    byte[] sound = fixture.read("image");
    int[] fields = IntStream.range(0, sound.length).filter(at -> isField(sound, at)).toArray();
    var random = new SplittableRandom(seed);
    for (int round = 0; round < ROUNDS; round++) {
      fixture.write("damaged", damage(sound, fields, random));
      boolean isTar =
          choice >= kinds.length && WRAPPERS.get(choice - kinds.length).startsWith("tar");
      WorkerFixture.Result result =
          isTar && round % 2 == 0
              ? fixture.unpack("damaged")
              : fixture.load(
                  ImageSourceBuilder.file(fixture.path("damaged")),
                  fixture.volume(64L * WorkerFixture.MIB));
      if (result.report().state() != Report.State.SUCCEEDED) {
        assertThat(result.report().reason()).as("%s", result.report()).isIn(REFUSALS);
      } else if (choice < kinds.length) {
        compareWithQemu(fixture, kinds[choice], result);
      } else if (!isTar && !isTakenAsRaw(fixture, result)) {
        result.holds(fixture.path("disk"));
      }
    }
  }

  /** Headers and tables are where the first bytes are, or where other bytes mix with zeros. */
  private static boolean isField(byte[] file, int at) {
    int word = at & -8;
    if (at < 128 || word + 8 > file.length) {
      return true;
    }
    int zeros = 0;
    for (int i = word; i < word + 8; i++) {
      zeros += file[i] == 0 ? 1 : 0;
    }
    return zeros >= 2 && zeros < 8;
  }

  private static byte[] damage(byte[] sound, int[] fields, SplittableRandom random) {
    if (random.nextInt(10) == 0) {
      return Arrays.copyOf(sound, random.nextInt(1024, sound.length));
    }
    byte[] bytes = sound.clone();
    for (int i = random.nextInt(1, 3); i > 0; i--) {
      int at = fields[random.nextInt(fields.length)];
      bytes[at] =
          (byte)
              switch (random.nextInt(3)) {
                case 0 -> bytes[at] ^ 1 << random.nextInt(8);
                case 1 -> random.nextInt(-1, 2);
                default -> random.nextInt();
              };
    }
    return bytes;
  }

  /** Without its magic number, a file is a raw disk. */
  private static boolean isTakenAsRaw(WorkerFixture fixture, WorkerFixture.Result result)
      throws IOException {
    long differs = Files.mismatch(result.disk(), fixture.path("damaged"));
    return differs == -1 || differs >= Files.size(fixture.path("damaged")) - 512;
  }

  private static void compareWithQemu(
      WorkerFixture fixture, Images.Kind kind, WorkerFixture.Result result) throws IOException {
    String script =
        "timeout 20 qemu-img convert -f $1 -O raw damaged expected 2>/dev/null && echo read || true";
    if (!isTakenAsRaw(fixture, result) && fixture.sh(script, kind.driver()).equals("read")) {
      result.holds(fixture.path("expected"));
    }
  }
}
