package io.decant.worker.unwrap;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.util.Optional;

/** ISA-L's inflater, which is two to three times as fast as the JDK's zlib. */
final class GzipDecoder implements Decoder {
  // Offsets in struct inflate_state, which are fixed for libisal.so.2.
  private static final int NEXT_OUT = 0;
  private static final int AVAIL_OUT = 8;
  private static final int TOTAL_OUT = 12;
  private static final int NEXT_IN = 16;
  private static final int BITS = 24;
  private static final int AVAIL_IN = 32;
  private static final int BIT_COUNT = 36;
  private static final int BLOCK_STATE = 21160;
  private static final int DICTIONARY_LENGTH = 21164;
  private static final int CRC_FLAG = 21172;
  private static final int WINDOW_BITS = 21180;
  private static final int STORED_LEFT = 21184;
  private static final int OVERFLOW_LENGTHS = 21192;
  private static final int HEADER_READ = 21204;
  private static final int HELD_INPUT_LENGTH = 21206;
  private static final int WINDOW_LENGTH = 21208;
  private static final int WINDOW_GIVEN = 21212;
  private static final int HELD_INPUT = 21216;
  private static final int WINDOW = 21544;
  private static final int MAX_WINDOW = 64 << 10;

  /**
   * A snapshot's count of output, bits and count of bits, ahead of all from the block's state on.
   */
  private static final int COUNTERS = 16;

  private static final int STATE_BYTES = 96 << 10;

  private static final int GZIP = 1;
  private static final int IN_STORED_BLOCK = 2;
  private static final int FINISHED = 5;
  private static final int WRONG_CHECKSUM = -6;

  private final Native.Library library = Native.Library.load("libisal.so.2");
  private final Native inflate = library.function("isal_inflate");
  private final Native initialise = library.function("isal_inflate_init");
  private final ByteBuffer state = Memory.struct(STATE_BYTES);

  GzipDecoder() throws Failure {
    restart();
  }

  GzipDecoder(byte[] snapshot) throws Failure {
    this();
    int length = snapshot.length - COUNTERS;
    if (length >= WINDOW - BLOCK_STATE && length <= WINDOW - BLOCK_STATE + MAX_WINDOW) {
      ByteBuffer saved = ByteBuffer.wrap(snapshot);
      state
          .putInt(TOTAL_OUT, saved.getInt())
          .putLong(BITS, saved.getLong())
          .putInt(BIT_COUNT, saved.getInt());
      state.put(BLOCK_STATE, snapshot, COUNTERS, length);
    }
    if (!canRestart()) {
      throw Failure.corrupt("the checkpoint's gzip window is damaged");
    }
  }

  /** Less than a block's header, so that some step ends inside one. */
  @Override
  public int searchStep() {
    return 48;
  }

  @Override
  public Optional<Snapshot> snapshot() {
    if (!canRestart()) {
      return Optional.empty();
    }
    int length = WINDOW - BLOCK_STATE + state.getInt(WINDOW_LENGTH);
    ByteBuffer saved = ByteBuffer.allocate(COUNTERS + length);
    saved
        .putInt(state.getInt(TOTAL_OUT))
        .putLong(state.getLong(BITS))
        .putInt(state.getInt(BIT_COUNT));
    return Optional.of(new Snapshot(0, saved.put(state.slice(BLOCK_STATE, length)).array()));
  }

  /**
   * True where no code tables are in use and no output is held back. A snapshot comes from a
   * volume, so this also bounds every number in it that ISA-L indexes by.
   */
  private boolean canRestart() {
    return isWithin(state.getInt(BLOCK_STATE), IN_STORED_BLOCK)
        && state.getShort(HEADER_READ) == 1
        && state.getInt(CRC_FLAG) == GZIP
        && state.getInt(DICTIONARY_LENGTH) == 0
        && state.getLong(OVERFLOW_LENGTHS) == 0
        && isWithin(state.getInt(WINDOW_BITS), 15)
        && isWithin(state.getInt(BIT_COUNT), Long.SIZE)
        && isWithin(state.getInt(STORED_LEFT), 0xffff)
        && isWithin(state.getShort(HELD_INPUT_LENGTH), WINDOW - HELD_INPUT)
        && isWithin(state.getInt(WINDOW_LENGTH), MAX_WINDOW)
        && state.getInt(WINDOW_GIVEN) == state.getInt(WINDOW_LENGTH);
  }

  private static boolean isWithin(int value, int most) {
    return value >= 0 && value <= most;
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
