package io.decant.worker.format;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Lanes;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Checkpoints;
import io.decant.worker.sink.Disk;
import io.decant.worker.sink.Signatures;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** A raw disk or ISO; or a fixed VHD, which is one with a footer that is dropped. */
final class Raw implements Format {
  private static final int SECTOR = 512;
  private static final int CHUNK = Memory.MIB;

  /** The length of a zip's last record, without its comment. */
  private static final int ZIP_END = 22;

  private static final ByteBuffer VHD_COOKIE = StandardCharsets.US_ASCII.encode("conectix");

  private final ByteSource file;
  private final ByteBuffer lastPage =
      ByteBuffer.allocate(Memory.PAGE).order(ByteOrder.LITTLE_ENDIAN);

  Raw(ByteSource file) {
    this.file = file;
  }

  @Override
  public String name() {
    return "raw";
  }

  /** A file that may end in a footer has to be read before its size is sure. */
  @Override
  public long virtualSize() {
    long size = file.size();
    return size == ByteSource.UNKNOWN || size % Memory.PAGE == SECTOR
        ? ByteSource.UNKNOWN
        : Memory.alignUp(size, SECTOR);
  }

  @Override
  public String version() {
    return file.version();
  }

  @Override
  public long measure() throws IOException {
    if (virtualSize() != ByteSource.UNKNOWN) {
      return virtualSize();
    }
    if (file.seekable()) {
      file.seek(file.size() - SECTOR);
    }
    ByteBuffer chunk = Memory.allocate(CHUNK + Memory.PAGE);
    long size = file.position();
    while (readChunk(chunk.clear())) {
      size += chunk.remaining();
    }
    return Memory.alignUp(size, SECTOR);
  }

  @Override
  public long write(Disk disk, Checkpoints checkpoints) throws IOException {
    if (file.size() - SECTOR > disk.capacity()) {
      disk.require(file.size());
    }
    long size = checkpoints.resumed().position();
    file.seek(size);
    try (var lanes = new Lanes(CHUNK + Memory.PAGE)) {
      for (ByteBuffer chunk = lanes.buffer(); readChunk(chunk); chunk = lanes.buffer()) {
        long offset = size;
        // A worker that resumes here still meets the file's last page.
        if (offset <= disk.volatileFrom() && chunk.remaining() >= Memory.PAGE) {
          checkpoints.reached(offset, offset, lanes);
        }
        keepEnd(chunk);
        size += chunk.remaining();
        if (size > disk.capacity()) {
          throw Failure.tooSmall("at least ", size, disk.capacity());
        }
        disk.reserve(size);
        if (!Memory.isZero(chunk)) {
          lanes.submit(data -> disk.write(offset, data));
        }
      }
      lanes.await();
    }
    refuseTrailer();
    return Memory.alignUp(size, SECTOR);
  }

  private void keepEnd(ByteBuffer chunk) {
    int length = Math.min(chunk.remaining(), Memory.PAGE);
    lastPage.put(0, lastPage, length, Memory.PAGE - length);
    lastPage.put(Memory.PAGE - length, chunk, chunk.limit() - length, length);
  }

  /** These formats are known by their last bytes alone. */
  private void refuseTrailer() throws Failure {
    String end = Formats.text(lastPage, 0, Memory.PAGE);
    if (end.startsWith("koly\0\0\0\4", Memory.PAGE - SECTOR)) {
      throw Formats.notADisk("the source", "an Apple DMG image");
    }
    int record = end.lastIndexOf("PK\5\6", Memory.PAGE - ZIP_END);
    if (record >= 0 && record + ZIP_END + lastPage.getChar(record + ZIP_END - 2) == Memory.PAGE) {
      throw Formats.notADisk(
          "the source", "a zip archive behind other data, such as a self-extractor");
    }
  }

  @Override
  public Optional<String> doubt(Disk disk) throws IOException {
    ByteBuffer start = Memory.allocate(Signatures.SPAN);
    disk.read(0, start);
    return FileType.isDisk(start.flip())
        ? Optional.empty()
        : Optional.of(
            "The file has no known format, partition table, filesystem or volume signature."
                + " It was written as a raw disk: check that it is the file that you mean.");
  }

  /** Leaves the disk's next bytes in the buffer. False at the end. */
  private boolean readChunk(ByteBuffer chunk) throws IOException {
    file.fill(chunk.limit(CHUNK));
    // What looks like a footer is one only if nothing follows it.
    if (endsInFooter(chunk) && file.fill(chunk.limit(CHUNK + Memory.PAGE)) == 0) {
      Memory.skip(chunk, -SECTOR);
    }
    return chunk.flip().hasRemaining();
  }

  private boolean endsInFooter(ByteBuffer chunk) {
    int footer = chunk.position() - SECTOR;
    return footer >= 0
        && chunk.slice(footer, VHD_COOKIE.limit()).equals(VHD_COOKIE)
        && chunk.getLong(footer + 48) == file.position() - SECTOR;
  }
}
