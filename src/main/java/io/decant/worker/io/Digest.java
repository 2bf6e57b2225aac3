package io.decant.worker.io;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** A running digest by OpenSSL, whose state, unlike the JDK's, can be kept in a checkpoint. */
public final class Digest {
  private static final int STATE_BYTES = 224;

  /** The sizes of an algorithm's result and block, and where its context counts buffered bytes. */
  private record Shape(int result, int block, int countOffset) {}

  private static final Map<String, Shape> SHAPES =
      Map.of(
          "md5",
          new Shape(16, 64, 88),
          "sha1",
          new Shape(20, 64, 92),
          "sha256",
          new Shape(32, 64, 104),
          "sha512",
          new Shape(64, 128, 208));

  private final Shape shape;

  private final Native begin;
  private final Native update;
  private final Native finish;
  private final ByteBuffer state = Memory.struct(STATE_BYTES);
  private final ByteBuffer copy = Memory.struct(STATE_BYTES);
  private final ByteBuffer result;

  /** The algorithm is that of a {@link Checksum}. */
  public Digest(String algorithm) throws Failure {
    Native.Library openSsl = Native.Library.load("libcrypto.so.3");
    String prefix = algorithm.toUpperCase(Locale.ROOT);
    this.shape = Objects.requireNonNull(SHAPES.get(algorithm));
    this.result = Memory.allocate(shape.result());
    this.update = openSsl.function(prefix + "_Update");
    this.finish = openSsl.function(prefix + "_Final");
    this.begin = openSsl.function(prefix + "_Init");
    begin.call(Memory.address(state));
  }

  public static String of(String algorithm, byte[] bytes) throws Failure {
    var digest = new Digest(algorithm);
    digest.update(Memory.allocate(bytes.length).put(0, bytes));
    return digest.value();
  }

  public void update(ByteBuffer bytes) {
    try {
      update.call(Memory.address(state), Memory.address(bytes), bytes.remaining());
    } finally {
      Reference.reachabilityFence(bytes);
    }
  }

  /** Forgets the bytes so far, and returns the digest of these. It is valid until the next call. */
  public ByteBuffer ofOnly(ByteBuffer bytes) {
    begin.call(Memory.address(state));
    update(bytes);
    finish.call(Memory.address(result), Memory.address(state));
    return result;
  }

  /** The digest of the bytes so far, in hexadecimal. */
  public String value() {
    finish.call(Memory.address(result), Memory.address(copy.put(0, state, 0, STATE_BYTES)));
    return hex(result);
  }

  String save() {
    return hex(state.slice(0, shape.countOffset()));
  }

  /** A checkpoint comes from a volume, so it never supplies a number that OpenSSL indexes by. */
  void restore(String saved, long digested) {
    state.put(0, HexFormat.of().parseHex(saved), 0, shape.countOffset());
    state.putInt(shape.countOffset(), Math.floorMod(digested, shape.block()));
  }

  private static String hex(ByteBuffer buffer) {
    var bytes = new byte[buffer.capacity()];
    buffer.get(0, bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
