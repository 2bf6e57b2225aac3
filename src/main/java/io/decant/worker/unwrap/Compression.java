package io.decant.worker.unwrap;

import io.decant.worker.status.Failure;
import java.util.Optional;
import java.util.regex.Pattern;

/** The compression formats, by the bytes that start each of their members. */
enum Compression {
  GZIP("gzip", "\\x1f\\x8b\\x08"),
  XZ("xz", "\\xfd7zXZ\\x00"),
  /** pzstd starts with a skippable frame. */
  ZSTD("zstd", "\\x28\\xb5\\x2f\\xfd|[\\x50-\\x5f]\\x2a\\x4d\\x18"),
  BZIP2("bzip2", "BZh[1-9](1AY&SY|\\x17rE8P)");

  private final String label;
  private final Pattern magic;

  Compression(String label, String magic) {
    this.label = label;
    this.magic = Pattern.compile(magic);
  }

  static Optional<Compression> of(String head) {
    for (Compression each : values()) {
      if (each.starts(head)) {
        return Optional.of(each);
      }
    }
    return Optional.empty();
  }

  boolean starts(CharSequence head) {
    return magic.matcher(head).lookingAt();
  }

  String label() {
    return label;
  }

  Decoder decoder() throws Failure {
    return switch (this) {
      case GZIP -> new GzipDecoder();
      case XZ -> XzDecoder.forCores(WindowBudget.threads());
      case ZSTD -> new ZstdDecoder();
      case BZIP2 -> new Bzip2Decoder();
    };
  }

  /** One that goes on from a {@link Decoder.Snapshot} or, with no state, at a member's start. */
  Decoder decoder(byte[] state) throws Failure {
    return state.length == 0
        ? decoder()
        : this == XZ ? new XzBlockDecoder(state) : new GzipDecoder(state);
  }
}
