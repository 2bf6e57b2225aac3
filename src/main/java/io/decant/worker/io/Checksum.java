package io.decant.worker.io;

import io.decant.worker.status.Failure;
import java.util.Locale;
import java.util.regex.Pattern;

/** A digest that some bytes are expected to have. Both parts are in lower case. */
public record Checksum(String algorithm, String hex) {
  private static final Pattern FORM =
      Pattern.compile(
          "(md5):(\\p{XDigit}{32})|(sha1):(\\p{XDigit}{40})|(sha256):(\\p{XDigit}{64})|(sha512):(\\p{XDigit}{128})");

  /** From {@code <algorithm>:<hex>}. */
  public static Checksum parse(String text) throws Failure {
    String plain = text.replaceAll("\\s", "").toLowerCase(Locale.ROOT);
    if (!FORM.matcher(plain).matches()) {
      throw Failure.permanent(
          "InvalidSource",
          "'"
              + text
              + "' is not md5, sha1, sha256 or sha512, a colon and the digest in hexadecimal");
    }
    int colon = plain.indexOf(':');
    return new Checksum(plain.substring(0, colon), plain.substring(colon + 1));
  }

  /** Fails, with both digests, unless they are equal. */
  public void verify(String subject, String actualHex) throws Failure {
    if (!hex.equals(actualHex)) {
      throw Failure.permanent(
          "ChecksumError",
          "checksum mismatch for %s: expected %s, got %s:%s"
              .formatted(subject, this, algorithm, actualHex));
    }
  }

  @Override
  public String toString() {
    return algorithm + ":" + hex;
  }
}
