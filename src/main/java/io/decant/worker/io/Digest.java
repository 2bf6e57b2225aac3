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
  private static final Map<String, Integer> LENGTHS =
      Map.of("md5", 16, "sha1", 20, "sha256", 32, "sha512", 64);

  private final Native update;
  private final Native finish;
  private final ByteBuffer state = Memory.allocate(STATE_BYTES);
  private final ByteBuffer result;

  /** The algorithm is that of a {@link Checksum}. */
  public Digest(String algorithm) throws Failure {
    Native.Library openSsl = Native.Library.load("libcrypto.so.3");
    String prefix = algorithm.toUpperCase(Locale.ROOT);
    this.result = Memory.allocate(Objects.requireNonNull(LENGTHS.get(algorithm)));
    this.update = openSsl.function(prefix + "_Update");
    this.finish = openSsl.function(prefix + "_Final");
    openSsl.function(prefix + "_Init").call(Memory.address(state));
  }

  public static String of(String algorithm, byte[] bytes) throws Failure {
    var digest = new Digest(algorithm);
    digest.update(Memory.allocate(bytes.length).put(0, bytes));
    return digest.finish();
  }

  public void update(ByteBuffer bytes) {
    try {
      update.call(Memory.address(state), Memory.address(bytes), bytes.remaining());
    } finally {
      Reference.reachabilityFence(bytes);
    }
  }

  /** The digest in hexadecimal. It ends the computation. */
  public String finish() {
    finish.call(Memory.address(result), Memory.address(state));
    return hex(result);
  }

  String save() {
    return hex(state);
  }

  void restore(String saved) {
    state.put(0, HexFormat.of().parseHex(saved));
  }

  private static String hex(ByteBuffer buffer) {
    var bytes = new byte[buffer.capacity()];
    buffer.get(0, bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
