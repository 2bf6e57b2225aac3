package io.decant.worker.os;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Buffers outside the heap, which C code and direct I/O can use in place. */
public final class Memory {
  public static final int PAGE = 4096;
  public static final int MIB = 1 << 20;

  private static final int ZEROS_LENGTH = 64 << 10;
  private static final ByteBuffer ZEROS = allocate(ZEROS_LENGTH);

  /** Room for any of the small structs of liblzma and libbz2. */
  public static final int STRUCT_BYTES = 256;

  private Memory() {}

  /** Zeroed and page-aligned. */
  public static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocateDirect((int) alignUp(bytes, PAGE) + PAGE)
        .alignedSlice(PAGE)
        .slice(0, bytes);
  }

  /** A zeroed C structure. */
  public static ByteBuffer struct(int bytes) {
    return allocate(bytes).order(ByteOrder.nativeOrder());
  }

  /** The address of the buffer's position. The buffer must stay reachable while it is in use. */
  public static long address(ByteBuffer buffer) {
    if (!buffer.isDirect()) {
      throw new IllegalArgumentException("a heap buffer has no address");
    }
    return MemorySegment.ofBuffer(buffer).address();
  }

  /** The index of the first byte in {@code [from, to)} that is not zero, or {@code to}. */
  public static int firstNonZero(ByteBuffer buffer, int from, int to) {
    if (from < to && buffer.get(from) != 0) {
      return from;
    }
    for (int at = from; at < to; at += ZEROS_LENGTH) {
      int length = Math.min(ZEROS_LENGTH, to - at);
      int found = buffer.slice(at, length).mismatch(ZEROS.slice(0, length));
      if (found >= 0) {
        return at + found;
      }
    }
    return to;
  }

  public static boolean isZero(ByteBuffer buffer) {
    return firstNonZero(buffer, buffer.position(), buffer.limit()) == buffer.limit();
  }

  /** Zeroes what remains of the buffer, without moving its position. */
  public static void zero(ByteBuffer buffer) {
    MemorySegment.ofBuffer(buffer).fill((byte) 0);
  }

  /** Moves as many bytes as both buffers allow, and returns how many. */
  public static int transfer(ByteBuffer from, ByteBuffer to) {
    int length = Math.min(from.remaining(), to.remaining());
    to.put(to.position(), from, from.position(), length);
    skip(from, length);
    skip(to, length);
    return length;
  }

  public static void skip(ByteBuffer buffer, int bytes) {
    buffer.position(buffer.position() + bytes);
  }

  public static long alignDown(long value, long powerOfTwo) {
    return value & -powerOfTwo;
  }

  public static long alignUp(long value, long powerOfTwo) {
    return alignDown(value + powerOfTwo - 1, powerOfTwo);
  }
}
