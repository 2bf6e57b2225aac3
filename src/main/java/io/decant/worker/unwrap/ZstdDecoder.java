package io.decant.worker.unwrap;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** libzstd. */
final class ZstdDecoder implements Decoder {
  private static final int WINDOW_LOG_MAX = 100;
  private static final int WINDOW_TOO_LARGE = -16;

  // A ZSTD_inBuffer and then a ZSTD_outBuffer, each an address, a size and a position.
  private static final int OUT = 24;
  private static final int SIZE = 8;
  private static final int POSITION = 16;

  private final Native.Library library = Native.Library.load("libzstd.so.1");
  private final Native decompress = library.function("ZSTD_decompressStream");
  private final Native size = library.function("ZSTD_sizeof_DCtx");
  private final long state = library.function("ZSTD_createDCtx").call();
  private final ByteBuffer buffers = Memory.struct(2 * OUT);

  ZstdDecoder() throws Failure {
    library.function("ZSTD_DCtx_setParameter").call(state, WINDOW_LOG_MAX, MAX_WINDOW_BITS);
  }

  /** libzstd goes on to the next frame by itself. */
  @Override
  public void restart() {}

  @Override
  public boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    describe(in, 0);
    describe(out, OUT);
    long address = Memory.address(buffers);
    long result = decompress.call(state, address + OUT, address);
    if (result == WINDOW_TOO_LARGE) {
      throw Decoder.windowTooLarge("zstd");
    }
    if (result < 0) {
      throw Failure.corrupt(
          "the zstd data is damaged: " + library.function("ZSTD_getErrorName").callText(result));
    }
    Memory.skip(in, (int) buffers.getLong(POSITION));
    Memory.skip(out, (int) buffers.getLong(OUT + POSITION));
    return result == 0;
  }

  private void describe(ByteBuffer bytes, int at) {
    buffers
        .putLong(at, Memory.address(bytes))
        .putLong(at + SIZE, bytes.remaining())
        .putLong(at + POSITION, 0);
  }

  @Override
  public void close() {
    library.function("ZSTD_freeDCtx").call(state);
  }

  @Override
  public long memory() {
    return size.call(state);
  }
}
