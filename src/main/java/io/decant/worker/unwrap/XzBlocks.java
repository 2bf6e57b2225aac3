package io.decant.worker.unwrap;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Optional;

/** An xz stream's header and its blocks' sizes so far, which its index will have to agree with. */
final class XzBlocks {
  static final int HEADER_BYTES = 12;
  private static final int MAX_BYTES = 256 << 10;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

  /** Starts a stream, without moving the buffer. */
  XzBlocks(ByteBuffer header) {
    var copy = new byte[HEADER_BYTES];
    header.get(header.position(), copy);
    bytes.writeBytes(copy);
  }

  void add(long unpadded, long length) {
    if (bytes.size() <= MAX_BYTES) {
      bytes.writeBytes(
          ByteBuffer.allocate(2 * Long.BYTES).putLong(unpadded).putLong(length).array());
    }
  }

  /** The header, and then both sizes of each block. */
  Optional<Decoder.Snapshot> snapshot(long pending) {
    return bytes.size() > MAX_BYTES
        ? Optional.empty()
        : Optional.of(new Decoder.Snapshot(pending, bytes.toByteArray()));
  }
}
