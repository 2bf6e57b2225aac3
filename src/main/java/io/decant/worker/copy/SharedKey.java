package io.decant.worker.copy;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.decant.worker.status.Failure;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;

/** The secret of one transfer, which OpenSSL fetches through a callback. */
final class SharedKey {
  private static final int BYTES = 32;
  private static final byte[] IDENTITY = "decant\0".getBytes(StandardCharsets.US_ASCII);
  private static final FunctionDescriptor CALLBACK =
      FunctionDescriptor.of(
          JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

  private final byte[] key;
  private final boolean server;

  private SharedKey(byte[] key, boolean server) {
    this.key = key;
    this.server = server;
  }

  static SharedKey read(String file, boolean server) throws IOException {
    String text = Files.readString(Path.of(file), StandardCharsets.ISO_8859_1).strip();
    if (text.length() != 2 * BYTES || !text.chars().allMatch(HexFormat::isHexDigit)) {
      throw Failure.permanent("InvalidJob", file + " does not hold 64 hexadecimal digits");
    }
    return new SharedKey(HexFormat.of().parseHex(text), server);
  }

  boolean isServer() {
    return server;
  }

  /** The address of a C function for {@code SSL_CTX_set_psk_*_callback}. */
  long callback() {
    try {
      MethodHandle give = MethodHandles.lookup().bind(this, "give", CALLBACK.toMethodType());
      return Linker.nativeLinker().upcallStub(give, CALLBACK, Arena.global()).address();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /**
   * A server is asked (ssl, identity, key, room); a client (ssl, hint, identity, room, key, room).
   */
  long give(long ssl, long second, long third, long fourth, long fifth, long sixth) {
    if (server) {
      return put(key, third, (int) fourth);
    }
    return put(IDENTITY, third, (int) fourth) == 0 ? 0 : put(key, fifth, (int) sixth);
  }

  private static int put(byte[] bytes, long address, int room) {
    if (room < bytes.length) {
      return 0;
    }
    MemorySegment.ofAddress(address).reinterpret(room).copyFrom(MemorySegment.ofArray(bytes));
    return bytes.length;
  }
}
