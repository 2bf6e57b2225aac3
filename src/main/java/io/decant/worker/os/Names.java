package io.decant.worker.os;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/**
 * File names as the kernel has them: bytes in no encoding. A <i>raw</i> name is a string with one
 * char for each byte, and this package takes and gives no other kind.
 */
public final class Names {
  /** The longest path or link target, as in the kernel. */
  public static final int MAX_PATH = 4095;

  private static final int SLOT = MAX_PATH + 2;
  private static final ThreadLocal<ByteBuffer> SLOTS =
      ThreadLocal.withInitial(() -> Memory.allocate(2 * SLOT));

  private Names() {}

  public static String raw(String text) {
    return new String(text.getBytes(UTF_8), ISO_8859_1);
  }

  public static String display(String raw) {
    return new String(raw.getBytes(ISO_8859_1), UTF_8);
  }

  /** What follows a path's last slash, whether the path is raw or not. */
  public static String baseName(String path) {
    return path.substring(folder(path).length());
  }

  /** A path up to and with its last slash; empty if it has none. */
  public static String folder(String path) {
    return path.substring(0, path.lastIndexOf('/') + 1);
  }

  /** A C string, valid until this thread's next call of this method. */
  public static long first(String raw) {
    return place(raw, 0);
  }

  /** The same, for a call that takes two. */
  public static long second(String raw) {
    return place(raw, SLOT);
  }

  private static long place(String raw, int slot) {
    byte[] bytes = raw.getBytes(ISO_8859_1);
    // One byte over the limit is enough for the kernel to refuse a longer name.
    int length = Math.min(bytes.length, MAX_PATH + 1);
    ByteBuffer slots = SLOTS.get().put(slot, bytes, 0, length).put(slot + length, (byte) 0);
    return Memory.address(slots) + slot;
  }

  static String read(ByteBuffer buffer, int from, int length) {
    var bytes = new byte[length];
    buffer.get(from, bytes);
    return new String(bytes, ISO_8859_1);
  }
}
