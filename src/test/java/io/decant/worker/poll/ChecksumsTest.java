package io.decant.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ChecksumsTest {
  private static final List<String> FORMS =
      List.of("%s  %s", "%s *%s", "%s\t./%s", "SHA256 (%2$s) = %1$s", "SHA2-256(%2$s)= %1$s");

  @Test
  void aFileIsFoundInEverySpellingAmongOthers() {
    var random = new Random(8);
    for (int round = 0; round < 500; round++) {
      String wanted = hash(random, 32);
      String form = FORMS.get(random.nextInt(FORMS.size()));
      List<String> lines =
          new ArrayList<>(
              List.of(
                  "-----BEGIN PGP SIGNED MESSAGE-----",
                  "# os 1.img: 42 bytes",
                  "",
                  form.formatted(
                      random.nextBoolean() ? wanted : wanted.toUpperCase(Locale.ROOT), "os 1.img"),
                  form.formatted(hash(random, 32), "other-os 1.img"),
                  form.formatted(hash(random, 32), "os 1.img.xz"),
                  hash(random, 16) + "  os 1.img",
                  hash(random, 64)));
      Collections.shuffle(lines, random);
      String list = String.join(random.nextBoolean() ? "\n" : " \r\n", lines);

      assertThat(Checksums.find(list, "os 1.img")).as(list).contains("sha256:" + wanted);
      assertThat(Checksums.find(list, "os.img")).as(list).isEmpty();
    }
  }

  @Test
  void aBareHashIsForAnyFile() {
    assertThat(Checksums.find("ab".repeat(64) + "\n", "os.img"))
        .contains("sha512:" + "ab".repeat(64));
    assertThat(Checksums.find("abc\n", "os.img")).isEmpty();
  }

  private static String hash(Random random, int length) {
    var bytes = new byte[length];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
