package io.decant.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Short, stable names for longer things. */
public final class Digests {
  private Digests() {}

  /** 32 hex digits of SHA-256 over the parts. */
  public static String of(Object... parts) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(framed(parts)), 0, 16);
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** The parts as bytes, each behind its length so that they cannot run into one another. */
  public static byte[] framed(Object... parts) {
    return Stream.of(parts)
        .map(Object::toString)
        .map(text -> text.length() + ":" + text)
        .collect(Collectors.joining())
        .getBytes(UTF_8);
  }
}
