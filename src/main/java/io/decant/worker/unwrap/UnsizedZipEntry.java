package io.decant.worker.unwrap;

import java.io.EOFException;
import java.io.IOException;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;

/**
 * An uncompressed entry that was written to a pipe, so that its size follows its data. It ends at
 * the first data descriptor that has both its size and its checksum. Commons Compress would hold it
 * in memory, and end it at any signature.
 */
final class UnsizedZipEntry {
  private static final int SIGNATURE = 0x08074b50;
  private static final short NEXT_RECORD = 0x4b50;
  private static final int SHORT_DESCRIPTOR = 16;
  private static final int LONG_DESCRIPTOR = 24;

  /** A descriptor, and the start of the record that follows it. */
  private static final int LOOK_AHEAD = LONG_DESCRIPTOR + Short.BYTES;

  private final PushbackInputStream archive;
  private final CRC32 crc = new CRC32();
  private long size;
  private boolean ended;

  UnsizedZipEntry(PushbackInputStream archive) {
    this.archive = archive;
  }

  /** As {@link InputStream#read}. At the end the archive stands behind the descriptor. */
  int read(byte[] into, int wanted) throws IOException {
    if (ended) {
      return -1;
    }
    byte[] ahead = archive.readNBytes(wanted + LOOK_AHEAD);
    if (ahead.length <= LOOK_AHEAD) {
      throw new EOFException("no data descriptor matches an entry's size and checksum");
    }
    ByteBuffer bytes = ByteBuffer.wrap(ahead).order(ByteOrder.LITTLE_ENDIAN);
    int taken = descriptorLength(bytes);
    ended = taken > 0;
    if (!ended) {
      do {
        taken++;
      } while (taken < ahead.length - LOOK_AHEAD && !hasSizeAt(bytes, taken));
      System.arraycopy(ahead, 0, into, 0, taken);
      crc.update(ahead, 0, taken);
      size += taken;
    }
    archive.unread(ahead, taken, ahead.length - taken);
    return ended ? -1 : taken;
  }

  private boolean hasSizeAt(ByteBuffer bytes, int at) {
    return bytes.getInt(at) == SIGNATURE && bytes.getInt(at + 8) == (int) (size + at);
  }

  /** Zero unless this entry's descriptor comes next. */
  private int descriptorLength(ByteBuffer bytes) {
    if (!hasSizeAt(bytes, 0) || bytes.getInt(4) != (int) crc.getValue()) {
      return 0;
    }
    boolean isLong =
        bytes.getLong(8) == size
            && bytes.getLong(16) == size
            && bytes.getShort(LONG_DESCRIPTOR) == NEXT_RECORD;
    return isLong ? LONG_DESCRIPTOR : SHORT_DESCRIPTOR;
  }
}
