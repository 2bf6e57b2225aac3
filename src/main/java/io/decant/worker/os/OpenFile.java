package io.decant.worker.os;

import static io.decant.worker.os.Native.Library.C;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;

/** An open file or block device. Reads and writes name their offset, so threads may share it. */
public final class OpenFile extends Descriptor {
  private static final int SEEK_END = 2;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;
  private static final int SET_FLAGS = 4;
  private static final int PUNCH_HOLE = 0x03;
  private static final int ZERO_RANGE = 0x11;

  private static final int FINISH_WRITEBACK = 7;
  private static final int WILL_NEED = 3;
  private static final int DONT_NEED = 4;
  private static final long FICLONE = 0x40049409L;

  private static final Native PREAD = C.function("pread");
  private static final Native PWRITE = C.function("pwrite");
  private static final Native LSEEK = C.function("lseek");
  private static final Native FTRUNCATE = C.function("ftruncate");
  private static final Native FALLOCATE = C.function("fallocate");
  private static final Native FCNTL = C.function("fcntl");
  private static final Native IOCTL = C.function("ioctl");
  private static final Native SYNC_FILE_RANGE = C.function("sync_file_range");
  private static final Native FADVISE = C.function("posix_fadvise");

  OpenFile(int fd, String name) {
    super(fd, name);
  }

  /** Opens a path that the worker was given, as opposed to one found in a volume. */
  public static OpenFile forReading(String path) throws OsError {
    return at(path, 0);
  }

  public static OpenFile forWriting(String path) throws OsError {
    return at(path, READ_WRITE);
  }

  private static OpenFile at(String path, int flags) throws OsError {
    String raw = Names.raw(path);
    return new OpenFile(open(CURRENT_DIRECTORY, raw, flags, raw), raw);
  }

  /** Switches direct I/O, which needs whole pages, on or off. False if that is not possible. */
  public boolean bypassCache(boolean bypass) {
    // SMB's client accepts the switch on an open file, and then refuses to write.
    return !(bypass && isOnSmb()) && FCNTL.callInt(fd(), SET_FLAGS, bypass ? DIRECT : 0) == 0;
  }

  public long size() throws OsError {
    return check(LSEEK.call(fd(), 0, SEEK_END), "measure");
  }

  /** Fills the buffer as far as the file goes, and returns the number of bytes read. */
  public int read(ByteBuffer into, long offset) throws OsError {
    int start = into.position();
    while (into.hasRemaining()) {
      long at = offset + into.position() - start;
      long count = check(PREAD.call(fd(), Memory.address(into), into.remaining(), at), "read");
      if (count == 0) {
        break;
      }
      Memory.skip(into, (int) count);
    }
    return into.position() - start;
  }

  /** Writes what remains of the buffer, without moving its position. */
  public void write(ByteBuffer from, long offset) throws OsError {
    long address = Memory.address(from);
    try {
      for (long done = 0; done < from.remaining(); ) {
        long left = from.remaining() - done;
        done += check(PWRITE.call(fd(), address + done, left, offset + done), "write");
      }
    } finally {
      Reference.reachabilityFence(from);
    }
  }

  public void resize(long size) throws OsError {
    check(FTRUNCATE.callInt(fd(), size), "resize");
  }

  /** Where the next allocated extent starts, or {@code end}. */
  public long nextData(long from, long end) {
    long found = LSEEK.call(fd(), from, SEEK_DATA);
    if (found < 0) {
      return Native.errno() == OsError.ENXIO ? end : from;
    }
    return Math.min(found, end);
  }

  /** Where the extent that holds {@code from} ends. */
  public long nextHole(long from, long end) {
    long found = LSEEK.call(fd(), from, SEEK_HOLE);
    return found <= from ? end : Math.min(found, end);
  }

  /** Reserves space for the range. False if the filesystem cannot. */
  public boolean allocate(long offset, long length) throws OsError {
    if (FALLOCATE.callInt(fd(), 0, offset, length) == 0) {
      return true;
    }
    OsError error = OsError.last("allocate", name());
    if (error.isOutOfSpace()) {
      throw error;
    }
    return false;
  }

  /** Frees the range, which then reads as zero. False if the storage cannot promise that. */
  public boolean punch(long offset, long length) {
    return FALLOCATE.callInt(fd(), PUNCH_HOLE, offset, length) == 0;
  }

  /** Zeroes the range and keeps it allocated. False if the storage cannot. */
  public boolean zeroInPlace(long offset, long length) {
    return FALLOCATE.callInt(fd(), ZERO_RANGE, offset, length) == 0;
  }

  /** Shares all of the source's extents. False if the two files cannot. */
  public boolean reflink(OpenFile source) {
    return IOCTL.callInt(fd(), FICLONE, source.fd()) == 0;
  }

  /** Drops a synced range from the page cache, and starts to read it from the storage. */
  public void refetch(long offset, long length) {
    FADVISE.call(
        fd(),
        Memory.alignDown(offset, Memory.PAGE),
        Memory.alignUp(length, Memory.PAGE) + Memory.PAGE,
        DONT_NEED);
    FADVISE.call(fd(), offset, length, WILL_NEED);
  }

  /** Writes the range out and drops it from the page cache. */
  public void evict(long offset, long length) throws OsError {
    check(SYNC_FILE_RANGE.callInt(fd(), offset, length, FINISH_WRITEBACK), "write");
    FADVISE.call(fd(), offset, length, DONT_NEED);
  }
}
