package io.decant.worker.unwrap;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** liblzma, and one {@code lzma_stream} of it. */
final class Lzma {
  static final long MAX_MEMORY = (1L << Decoder.MAX_WINDOW_BITS) + Memory.MIB;

  // Offsets in lzma_stream.
  private static final int NEXT_IN = 0;
  private static final int AVAIL_IN = 8;
  private static final int NEXT_OUT = 24;
  private static final int AVAIL_OUT = 32;

  private static final int FINISH = 3;
  private static final int END = 1;
  private static final int OVER_MEMORY_LIMIT = 6;

  private final Native.Library library = Native.Library.load("liblzma.so.5");
  private final Map<String, Native> functions = new HashMap<>();
  private final ByteBuffer stream = Memory.struct(Memory.STRUCT_BYTES);

  Lzma() throws Failure {}

  long stream() {
    return Memory.address(stream);
  }

  long call(String function, long... arguments) {
    return functions.computeIfAbsent(function, library::function).call(arguments);
  }

  /** For a function that returns an {@code lzma_ret}. True if it reports an end. */
  boolean check(String function, long... arguments) throws Failure {
    int result = (int) call(function, arguments);
    if (result == OVER_MEMORY_LIMIT) {
      throw Decoder.windowTooLarge("xz");
    }
    if (result > END) {
      throw Failure.corrupt("the xz data is damaged or truncated (liblzma error " + result + ")");
    }
    return result == END;
  }

  /** Runs the stream's decoder, and says whether it reached its end. */
  boolean code(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    stream.putLong(NEXT_IN, Memory.address(in)).putLong(AVAIL_IN, in.remaining());
    stream.putLong(NEXT_OUT, Memory.address(out)).putLong(AVAIL_OUT, out.remaining());
    boolean ended = check("lzma_code", stream(), lastInput ? FINISH : 0);
    in.position(in.limit() - (int) stream.getLong(AVAIL_IN));
    out.position(out.limit() - (int) stream.getLong(AVAIL_OUT));
    return ended;
  }
}
