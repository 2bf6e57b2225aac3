package io.decant.worker.unwrap;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** libbz2. */
final class Bzip2Decoder implements Decoder {
  // Offsets in bz_stream.
  private static final int NEXT_IN = 0;
  private static final int AVAIL_IN = 8;
  private static final int NEXT_OUT = 24;
  private static final int AVAIL_OUT = 32;

  private static final int STREAM_END = 4;

  private final Native.Library library = Native.Library.load("libbz2.so.1");
  private final Native decompress = library.function("BZ2_bzDecompress");
  private final ByteBuffer stream = Memory.struct(Memory.STRUCT_BYTES);

  Bzip2Decoder() throws Failure {
    restart();
  }

  @Override
  public void restart() {
    close();
    library.function("BZ2_bzDecompressInit").call(Memory.address(stream), 0, 0);
  }

  @Override
  public boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    stream.putLong(NEXT_IN, Memory.address(in)).putInt(AVAIL_IN, in.remaining());
    stream.putLong(NEXT_OUT, Memory.address(out)).putInt(AVAIL_OUT, out.remaining());
    int result = decompress.callInt(Memory.address(stream));
    if (result < 0) {
      throw Failure.corrupt("the bzip2 data is damaged (libbz2 error " + result + ")");
    }
    in.position(in.limit() - stream.getInt(AVAIL_IN));
    out.position(out.limit() - stream.getInt(AVAIL_OUT));
    return result == STREAM_END;
  }

  @Override
  public void close() {
    library.function("BZ2_bzDecompressEnd").call(Memory.address(stream));
  }
}
