package io.decant.worker.format;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** Decompresses whole clusters for one thread. The input may have bytes to spare. */
sealed interface ClusterDecoder extends AutoCloseable {
  /** The number of bytes decoded; negative if the input is damaged or too long for the cluster. */
  int decode(ByteBuffer compressed, ByteBuffer cluster);

  @Override
  void close();

  /** libdeflate, which is about twice as fast as the JDK's zlib. */
  final class Deflate implements ClusterDecoder {
    private final Native.Library library = Native.Library.load("libdeflate.so.0");
    private final Native decompress;
    private final ByteBuffer decoded = Memory.struct(Long.BYTES);
    private final long state = library.function("libdeflate_alloc_decompressor").call();

    Deflate(boolean zlib) throws Failure {
      decompress =
          library.function(zlib ? "libdeflate_zlib_decompress" : "libdeflate_deflate_decompress");
    }

    @Override
    public int decode(ByteBuffer compressed, ByteBuffer cluster) {
      long from = Memory.address(compressed);
      long to = Memory.address(cluster);
      int result =
          decompress.callInt(
              state,
              from,
              compressed.remaining(),
              to,
              cluster.remaining(),
              Memory.address(decoded));
      return result == 0 ? (int) decoded.getLong(0) : -1;
    }

    @Override
    public void close() {
      library.function("libdeflate_free_decompressor").call(state);
    }
  }

  /** libzstd. A cluster may be several frames. */
  final class Zstd implements ClusterDecoder {
    private final Native.Library library = Native.Library.load("libzstd.so.1");
    private final Native frameSize = library.function("ZSTD_findFrameCompressedSize");
    private final Native decompress = library.function("ZSTD_decompressDCtx");
    private final long state = library.function("ZSTD_createDCtx").call();

    Zstd() throws Failure {}

    @Override
    public int decode(ByteBuffer compressed, ByteBuffer cluster) {
      ByteBuffer in = compressed.slice();
      ByteBuffer out = cluster.slice();
      while (out.hasRemaining()) {
        // zstd's errors are small negative numbers.
        long frame = frameSize.call(Memory.address(in), in.remaining());
        long made =
            frame <= 0
                ? -1
                : decompress.call(
                    state, Memory.address(out), out.remaining(), Memory.address(in), frame);
        if (made < 0) {
          return -1;
        }
        Memory.skip(in, (int) frame);
        Memory.skip(out, (int) made);
      }
      return out.position();
    }

    @Override
    public void close() {
      library.function("ZSTD_freeDCtx").call(state);
    }
  }
}
