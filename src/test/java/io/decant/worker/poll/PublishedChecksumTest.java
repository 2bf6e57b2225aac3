package io.decant.worker.poll;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.worker.status.Failure;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PublishedChecksumTest {
  private static final List<String> FORMS =
      List.of("%s  %s", "%s *%s", "%s\t./%s", "SHA256 (%2$s) = %1$s", "SHA2-256(%2$s)= %1$s");

  /** The checksum, or why there is none. */
  private static String find(String text, String list, String image) {
    try {
      return PublishedChecksum.find(text, list, image, Failure::unsupported).toString();
    } catch (Failure refused) {
      return refused.getMessage();
    }
  }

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
                  "Hash: SHA512",
                  "# os 1.img: 42 bytes",
                  "",
                  form.formatted(
                      random.nextBoolean() ? wanted : wanted.toUpperCase(Locale.ROOT), "os 1.img"),
                  form.formatted(hash(random, 32), "other-os 1.img"),
                  form.formatted(hash(random, 32), "os 1.img.xz"),
                  form.formatted(hash(random, 32), "arm64/os 1.img"),
                  "BLAKE2b (os 1.img) = " + hash(random, 64),
                  "SHA3-256 (os 1.img) = " + hash(random, 32),
                  hash(random, 16) + "  os 1.img",
                  hash(random, 64)));
      Collections.shuffle(lines, random);
      String list = String.join(random.nextBoolean() ? "\n" : " \r\n", lines);
      assertThat(find(list, "/CHECKSUM", "/os 1.img")).as(list).isEqualTo("sha256:" + wanted);
      assertThat(find(list, "/CHECKSUM", "/os.img")).as(list).isEqualTo("no checksum");
    }
  }

  /** A stands for one digest of 64 digits, B for another, and ; for a line's end. */
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
      <A>,                                      /os.img.sha256,   /os.img,       sha256:<A>
      <A>,                                      /os-b2.img.sum,   /os-b2.img,    sha256:<A>
      abc,                                      /os.img.sha256,   /os.img,       no checksum
      <B> arm/os.img;<A> x86/os.img;<B> os.img, /SUMS,            /x86/os.img,   sha256:<A>
      <B> x86/os.img;<A> os.img,                /x86/SUMS,        /x86/os.img,   sha256:<A>
      <B> arm/os.img,                           /SUMS,            /x86/os.img,   no checksum
      <A> /build/out/os.img,                    /v1/SHA256SUMS,   /v1/os.img,    sha256:<A>
      <A> a/os.img;<B> b/os.img,                /SUMS,            /os.img,       other folders
      <A> os.img;<B> os.img,                    /SUMS,            /os.img,       several different
      <A><A> os.img,                            /B2SUMS,          /os.img,       only B2
      <A><A> os.img,                            /b2sums.txt,      /os.img,       only b2
      <A> os.img,                               /SHA3-256SUMS,    /os.img,       only SHA3-256
      <A>,                                      /os.img.blake3,   /os.img,       only blake3
      SHA512/256 (os.img) = <A>,                /SUMS,            /os.img,       only SHA512/256
      SHA512 (os.img) = <A>,                    /SUMS,            /os.img,       of 64 digits
      ;# SHA512 HASH;<A><A> os.img;# BLAKE2B HASH;<B><B> os.img, /DIGESTS, /os.img, sha512:<A><A>
      """)
  void onlyTheLineOfThisFolderAndOfAKnownAlgorithmCounts(
      String text, String list, String image, String expected) {
    UnaryOperator<String> spell =
        brief -> brief.replace("<A>", "a".repeat(64)).replace("<B>", "b".repeat(64));
    assertThat(find(spell.apply(text).replace(';', '\n'), list, image))
        .contains(spell.apply(expected));
  }

  private static String hash(Random random, int length) {
    var bytes = new byte[length];
    random.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
