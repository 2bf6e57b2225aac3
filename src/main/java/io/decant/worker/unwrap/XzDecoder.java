package io.decant.worker.unwrap;

import io.decant.protocol.AgentCommand.Snapshot;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * liblzma's own decoder, which gives a multi-block file as many cores as its memory allows. It does
 * not say where blocks begin, so their headers are followed here, as long as they give their sizes.
 */
final class XzDecoder implements Decoder {
  // Offsets in lzma_mt.
  private static final int THREADS = 4;
  private static final int MEMORY_FOR_THREADS = 64;
  private static final int MEMORY_LIMIT = 72;

  private static final int HAS_SIZES = 0xc0;
  private static final int MAX_BLOCK_HEADER = 1024;

  private final Lzma lzma = new Lzma();
  private final ByteBuffer options = Memory.struct(Memory.STRUCT_BYTES);

  private @Nullable XzBlocks blocks;
  private int checkBytes;

  /** The input that is left before the next block. */
  private long untilBlock;

  private long pending;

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
    blocks = null;
    untilBlock = 0;
    pending = 0;
  }

  @Override
  public boolean step(ByteBuffer in, ByteBuffer out, boolean lastInput) throws Failure {
    if (untilBlock == 0) {
      untilBlock = in.remaining() < MAX_BLOCK_HEADER ? Long.MAX_VALUE : follow(in.slice());
    }
    ByteBuffer part = in.slice(in.position(), (int) Math.min(in.remaining(), untilBlock));
    int written = out.position();
    boolean ended = lzma.code(part, out, lastInput && part.limit() == in.remaining());
    Memory.skip(in, part.position());
    untilBlock -= part.position();
    pending -= out.position() - written;
    return ended;
  }

  /** The length of what starts here. liblzma checks it all before any later output is used. */
  private long follow(ByteBuffer header) {
    if (blocks == null) {
      blocks = new XzBlocks(header);
      int check = header.get(7) & 0xf;
      checkBytes = check == 0 ? 0 : 4 << ((check - 1) / 3);
      return XzBlocks.HEADER_BYTES;
    }
    int headerBytes = (Byte.toUnsignedInt(header.get()) + 1) * 4;
    boolean isIndex = headerBytes == 4;
    if (isIndex || (header.get() & HAS_SIZES) != HAS_SIZES) {
      return Long.MAX_VALUE;
    }
    long unpadded = headerBytes + number(header) + checkBytes;
    long length = number(header);
    blocks.add(unpadded, length);
    pending += length;
    return Memory.alignUp(unpadded, 4);
  }

  private static long number(ByteBuffer from) {
    long value = 0;
    for (int shift = 0, next = -1; next < 0 && shift < 56; shift += 7) {
      next = from.get();
      value |= (next & 0x7fL) << shift;
    }
    return value;
  }

  @Override
  public Optional<Snapshot> snapshot() {
    return untilBlock == 0 && blocks != null ? blocks.snapshot(pending) : Optional.empty();
  }

  @Override
  public long memory() {
    return lzma.call("lzma_memusage", lzma.stream());
  }

  @Override
  public void close() {
    lzma.call("lzma_end", lzma.stream());
  }
}
