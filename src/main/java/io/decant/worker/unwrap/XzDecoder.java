package io.decant.worker.unwrap;

import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** liblzma's own decoder, which gives a multi-block file as many cores as its memory allows. */
final class XzDecoder implements Decoder {
  // Offsets in lzma_mt.
  private static final int THREADS = 4;
  private static final int MEMORY_FOR_THREADS = 64;
  private static final int MEMORY_LIMIT = 72;

  private final Lzma lzma = new Lzma();
  private final ByteBuffer options = Memory.struct(256);

  private XzDecoder(int cores) throws Failure {
    options
        .putInt(THREADS, cores)
        .putLong(MEMORY_LIMIT, Lzma.MAX_MEMORY)
        .putLong(MEMORY_FOR_THREADS, 112L * Memory.MIB);
    restart();
  }

  static Decoder forCores(int cores) throws Failure {
    return cores == 1 ? new XzBlockDecoder() : new XzDecoder(cores);
  }

  @Override
  public void restart() throws Failure {
    lzma.check("lzma_stream_decoder_mt", lzma.stream(), Memory.address(options));
  }

  @Override
  public boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    return lzma.code(in, out, lastInput);
  }

  @Override
  public void close() {
    lzma.call("lzma_end", lzma.stream());
  }
}
