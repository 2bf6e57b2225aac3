package io.decant.worker.unwrap;

import io.decant.protocol.AgentCommand.Snapshot;
import io.decant.worker.io.ByteSource;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Decodes xz block by block on one thread, with liblzma. Most of a raw disk is empty, and decoding
 * zeros would take half of the time, so a block that equals an earlier one of zeros is not decoded.
 *
 * <p>The input must hold a whole header, or a whole block of zeros, unless it has ended.
 */
final class XzBlockDecoder implements Decoder {
  private static final int FRAME_BYTES = XzBlocks.HEADER_BYTES;
  private static final int MAX_REMEMBERED = 64 << 10;

  // Offsets in lzma_stream_flags and lzma_block.
  private static final int FLAGS_INDEX_SIZE = 8;
  private static final int FLAGS_CHECK = 16;
  private static final int HEADER_SIZE = 4;
  private static final int CHECK = 8;
  private static final int UNCOMPRESSED_SIZE = 24;
  private static final int FILTERS = 32;

  private enum Stage {
    HEADER,
    BETWEEN_BLOCKS,
    BLOCK,
    ZEROS,
    INDEX,
    FOOTER
  }

  /** A block of zeros as it is stored, and its two sizes as the index lists them. */
  private record Empty(ByteBuffer stored, long unpadded, long length) {}

  private final Lzma lzma = new Lzma();
  private final ByteBuffer header = Memory.struct(Memory.STRUCT_BYTES);
  private final ByteBuffer footer = Memory.struct(Memory.STRUCT_BYTES);
  private final ByteBuffer block = Memory.struct(Memory.STRUCT_BYTES);
  private final ByteBuffer filters = Memory.struct(Memory.STRUCT_BYTES);
  private final ByteBuffer indexPosition = Memory.struct(Long.BYTES);
  private final ByteBuffer stored = ByteBuffer.allocate(MAX_REMEMBERED);
  private Stage stage = Stage.HEADER;
  private long index;
  private boolean onlyZeros;
  private long zerosLeft;
  private long memory;
  private @Nullable Empty empty;
  private @Nullable XzBlocks blocks;

  XzBlockDecoder() throws Failure {
    restart();
  }

  XzBlockDecoder(byte[] snapshot) throws Failure {
    this();
    ByteBuffer saved = Memory.allocate(snapshot.length).put(0, snapshot);
    readHeader(saved);
    while (saved.remaining() >= 2 * Long.BYTES) {
      addToIndex(saved.getLong(), saved.getLong());
    }
  }

  @Override
  public Optional<Snapshot> snapshot() {
    return stage == Stage.BETWEEN_BLOCKS && blocks != null ? blocks.snapshot(0) : Optional.empty();
  }

  @Override
  public long memory() {
    return memory;
  }

  @Override
  public void restart() {
    index = lzma.call("lzma_index_hash_init", index, 0);
    stage = Stage.HEADER;
    empty = null;
  }

  @Override
  public boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    switch (stage) {
      case HEADER -> readHeader(in);
      case BETWEEN_BLOCKS -> startBlock(in);
      case BLOCK -> decodeBlock(in, out);
      case ZEROS -> giveZeros(out);
      case INDEX -> checkIndex(in);
      case FOOTER -> {
        checkFooter(in);
        return true;
      }
    }
    return false;
  }

  private void readHeader(ByteBuffer in) throws Failure {
    blocks = new XzBlocks(peek(in, FRAME_BYTES));
    lzma.check("lzma_stream_header_decode", Memory.address(header), take(in, FRAME_BYTES));
    stage = Stage.BETWEEN_BLOCKS;
  }

  private void addToIndex(long unpadded, long length) throws Failure {
    lzma.check("lzma_index_hash_append", index, unpadded, length);
    Objects.requireNonNull(blocks).add(unpadded, length);
  }

  private void startBlock(ByteBuffer in) throws Failure {
    int first = Byte.toUnsignedInt(peek(in, 1).get(0));
    Empty known = empty;
    if (first == 0) {
      checkIndex(in);
    } else if (known != null
        && known
                .stored()
                .mismatch(in.slice(in.position(), Math.min(in.remaining(), known.stored().limit())))
            < 0) {
      Memory.skip(in, known.stored().limit());
      addToIndex(known.unpadded(), known.length());
      zerosLeft = known.length();
      stage = Stage.ZEROS;
    } else {
      startDecoding(in, (first + 1) * 4);
    }
  }

  private void startDecoding(ByteBuffer in, int headerBytes) throws Failure {
    stored.clear().put(peek(in, headerBytes));
    block
        .putInt(HEADER_SIZE, headerBytes)
        .putInt(CHECK, header.getInt(FLAGS_CHECK))
        .putLong(FILTERS, Memory.address(filters));
    lzma.check("lzma_block_header_decode", Memory.address(block), 0, take(in, headerBytes));
    try {
      memory = lzma.call("lzma_raw_decoder_memusage", Memory.address(filters));
      if (memory > Lzma.MAX_MEMORY) {
        throw Decoder.windowTooLarge("xz");
      }
      lzma.check("lzma_block_decoder", lzma.stream(), Memory.address(block));
    } finally {
      lzma.call("lzma_filters_free", Memory.address(filters), 0);
    }
    onlyZeros = true;
    stage = Stage.BLOCK;
  }

  private void decodeBlock(ByteBuffer in, ByteBuffer out) throws Failure {
    int read = in.position();
    int written = out.position();
    boolean ended = lzma.code(in, out, false);
    onlyZeros =
        onlyZeros
            && in.position() - read <= stored.remaining()
            && Memory.firstNonZero(out, written, out.position()) == out.position();
    if (onlyZeros) {
      stored.put(in.slice(read, in.position() - read));
    }
    if (ended) {
      long unpadded = lzma.call("lzma_block_unpadded_size", Memory.address(block));
      long length = block.getLong(UNCOMPRESSED_SIZE);
      addToIndex(unpadded, length);
      if (onlyZeros && length > 0) {
        empty =
            new Empty(
                ByteBuffer.wrap(Arrays.copyOf(stored.array(), stored.position())),
                unpadded,
                length);
      }
      stage = Stage.BETWEEN_BLOCKS;
    }
  }

  private void giveZeros(ByteBuffer out) {
    int length = (int) Math.min(zerosLeft, out.remaining());
    Memory.zero(out.slice(out.position(), length));
    Memory.skip(out, length);
    zerosLeft -= length;
    stage = zerosLeft == 0 ? Stage.BETWEEN_BLOCKS : Stage.ZEROS;
  }

  private void checkIndex(ByteBuffer in) throws Failure {
    boolean ended =
        lzma.check(
            "lzma_index_hash_decode",
            index,
            Memory.address(in),
            Memory.address(indexPosition.putLong(0, 0)),
            in.remaining());
    Memory.skip(in, (int) indexPosition.getLong(0));
    stage = ended ? Stage.FOOTER : Stage.INDEX;
  }

  private void checkFooter(ByteBuffer in) throws Failure {
    lzma.check("lzma_stream_footer_decode", Memory.address(footer), take(in, FRAME_BYTES));
    lzma.check("lzma_stream_flags_compare", Memory.address(header), Memory.address(footer));
    if (footer.getLong(FLAGS_INDEX_SIZE) != lzma.call("lzma_index_hash_size", index)) {
      throw Failure.corrupt("the xz data's footer does not match its index");
    }
  }

  private static ByteBuffer peek(ByteBuffer in, int bytes) throws Failure {
    if (in.remaining() < bytes) {
      throw ByteSource.truncated("xz data");
    }
    return in.slice(in.position(), bytes);
  }

  /** Passes over some bytes, and returns their address. */
  private static long take(ByteBuffer in, int bytes) throws Failure {
    long address = Memory.address(peek(in, bytes));
    Memory.skip(in, bytes);
    return address;
  }

  @Override
  public void close() {
    lzma.call("lzma_index_hash_end", index, 0);
    lzma.call("lzma_end", lzma.stream());
  }
}
