package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.Report;
import io.decant.worker.support.Images;
import io.decant.worker.support.Lab;
import io.decant.worker.support.Sources;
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
      var lab = new Lab(Files.createTempDirectory("decant-fuzz"));
      try {
        run(lab, seed);
        lab.sh("rm -rf \"$PWD\"");
      } catch (AssertionError finding) {
        findings++;
        System.out.printf("Seed %d, kept in %s: %s%n", seed, lab.path(""), finding.getMessage());
      }
    }
    System.out.printf(
        "%d damaged files from seed %d on, %d findings%n",
        (seed - first) * ROUNDS, first, findings);
    System.exit(findings == 0 ? 0 : 1);
  }

  /** The seed chooses the format too. */
  static void run(Lab lab, long seed) throws IOException {
    Images.Kind[] kinds = Images.Kind.values();
    int choice = Math.floorMod(seed, kinds.length + WRAPPERS.size());
    if (choice < kinds.length) {
      Images.random(lab, kinds[choice], seed);
    } else {
      lab.disk("dense", seed);
      lab.sh("cp --sparse=always dense disk; (" + WRAPPERS.get(choice - kinds.length) + ") >image");
    }
    byte[] sound = lab.read("image");
    int[] fields = IntStream.range(0, sound.length).filter(at -> isField(sound, at)).toArray();
    var random = new SplittableRandom(seed);
    for (int round = 0; round < ROUNDS; round++) {
      lab.write("damaged", damage(sound, fields, random));
      boolean isTar =
          choice >= kinds.length && WRAPPERS.get(choice - kinds.length).startsWith("tar");
      Lab.Result result =
          isTar && round % 2 == 0
              ? lab.unpack("damaged")
              : lab.load(Sources.file(lab.path("damaged")), lab.volume(64L * Lab.MIB));
      if (result.report().state() != Report.State.SUCCEEDED) {
        assertThat(result.report().reason()).as("%s", result.report()).isIn(REFUSALS);
      } else if (choice < kinds.length) {
        compareWithQemu(lab, kinds[choice], result);
      } else if (!isTar && !isTakenAsRaw(lab, result)) {
        result.holds(lab.path("disk"));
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
  private static boolean isTakenAsRaw(Lab lab, Lab.Result result) throws IOException {
    long differs = Files.mismatch(result.disk(), lab.path("damaged"));
    return differs == -1 || differs >= Files.size(lab.path("damaged")) - 512;
  }

  private static void compareWithQemu(Lab lab, Images.Kind kind, Lab.Result result)
      throws IOException {
    String script =
        "timeout 20 qemu-img convert -f $1 -O raw damaged expected 2>/dev/null && echo read || true";
    if (!isTakenAsRaw(lab, result) && lab.sh(script, kind.driver()).equals("read")) {
      result.holds(lab.path("expected"));
    }
  }
}
