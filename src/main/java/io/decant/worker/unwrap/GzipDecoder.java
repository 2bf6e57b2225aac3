package io.decant.worker.unwrap;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;

/** ISA-L's inflater, which is two to three times as fast as the JDK's zlib. */
final class GzipDecoder implements Decoder {
  // Offsets in struct inflate_state, which are fixed for libisal.so.2.
  private static final int NEXT_OUT = 0;
  private static final int AVAIL_OUT = 8;
  private static final int NEXT_IN = 16;
  private static final int AVAIL_IN = 32;
  private static final int BLOCK_STATE = 21160;
  private static final int CRC_FLAG = 21172;
  private static final int STATE_BYTES = 96 << 10;

  private static final int GZIP = 1;
  private static final int FINISHED = 5;
  private static final int WRONG_CHECKSUM = -6;

  private final Native.Library library = Native.Library.load("libisal.so.2");
  private final Native inflate = library.function("isal_inflate");
  private final Native initialise = library.function("isal_inflate_init");
  private final ByteBuffer state = Memory.struct(STATE_BYTES);

  GzipDecoder() throws Failure {
    restart();
  }

  @Override
  public void restart() {
    initialise.call(Memory.address(state));
    state.putInt(CRC_FLAG, GZIP);
  }

  @Override
  public boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    state.putLong(NEXT_IN, Memory.address(in)).putInt(AVAIL_IN, in.remaining());
    state.putLong(NEXT_OUT, Memory.address(out)).putInt(AVAIL_OUT, out.remaining());
    int result = inflate.callInt(Memory.address(state));
    if (result < 0 || result > 1) {
      throw Failure.corrupt(
          "the gzip data " + (result == WRONG_CHECKSUM ? "fails its checksum" : "is damaged"));
    }
    in.position(in.limit() - state.getInt(AVAIL_IN));
    out.position(out.limit() - state.getInt(AVAIL_OUT));
    return state.getInt(BLOCK_STATE) == FINISHED;
  }

  @Override
  public void close() {}
}
