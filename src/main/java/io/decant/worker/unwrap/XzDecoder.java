package io.decant.worker.unwrap;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** liblzma, which decodes a multi-block file on as many cores as its memory allows. */
final class XzDecoder implements Decoder {
  // Offsets in lzma_stream.
  private static final int NEXT_IN = 0;
  private static final int AVAIL_IN = 8;
  private static final int NEXT_OUT = 24;
  private static final int AVAIL_OUT = 32;

  // Offsets in lzma_mt.
  private static final int THREADS = 4;
  private static final int MEMORY_FOR_THREADS = 64;
  private static final int MEMORY_LIMIT = 72;

  private static final int FINISH = 3;
  private static final int STREAM_END = 1;
  private static final int OVER_MEMORY_LIMIT = 6;
  private static final long MAX_MEMORY = (1L << MAX_WINDOW_BITS) + Memory.MIB;

  private final Native.Library library = Native.Library.load("liblzma.so.5");
  private final Native code = library.function("lzma_code");
  private final ByteBuffer stream = Memory.struct(256);
  private final ByteBuffer options = Memory.struct(256);

  XzDecoder() throws Failure {
    restart();
  }

  @Override
  public void restart() throws Failure {
    int cores = Runtime.getRuntime().availableProcessors();
    options.putInt(THREADS, cores).putLong(MEMORY_LIMIT, MAX_MEMORY);
    options.putLong(MEMORY_FOR_THREADS, cores == 1 ? 1 : 112L * Memory.MIB);
    check(
        library
            .function("lzma_stream_decoder_mt")
            .callInt(Memory.address(stream), Memory.address(options)));
  }

  @Override
  public boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    stream.putLong(NEXT_IN, Memory.address(in)).putLong(AVAIL_IN, in.remaining());
    stream.putLong(NEXT_OUT, Memory.address(out)).putLong(AVAIL_OUT, out.remaining());
    int result = check(code.callInt(Memory.address(stream), lastInput ? FINISH : 0));
    in.position(in.limit() - (int) stream.getLong(AVAIL_IN));
    out.position(out.limit() - (int) stream.getLong(AVAIL_OUT));
    return result == STREAM_END;
  }

  private static int check(int result) throws Failure {
    if (result == OVER_MEMORY_LIMIT) {
      throw Decoder.windowTooLarge("xz");
    }
    if (result > STREAM_END) {
      throw Failure.corrupt("the xz data is damaged or truncated (liblzma error " + result + ")");
    }
    return result;
  }

  @Override
  public void close() {
    library.function("lzma_end").call(Memory.address(stream));
  }
}
