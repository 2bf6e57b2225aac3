package io.decant.worker.os;

import static io.decant.worker.os.Native.Library.C;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;

/** What open files and directories have in common. */
public abstract sealed class Descriptor implements Closeable permits OpenFile, Directory {
  private static final boolean ARM = System.getProperty("os.arch").equals("aarch64");

  static final int CURRENT_DIRECTORY = -100;
  static final int READ_WRITE = 2;
  static final int CREATE = 0x40;
  static final int EXCLUSIVE = 0x80;
  static final int NONBLOCK = 0x800;
  static final int DIRECT = ARM ? 0x10000 : 0x4000;
  static final int DIRECTORY = ARM ? 0x4000 : 0x10000;
  static final int NOFOLLOW = ARM ? 0x8000 : 0x20000;
  private static final int CLOSE_ON_EXEC = 0x80000;
  private static final int SET_ID = 06000;
  private static final int CIFS_MAGIC = 0xFF534D42;
  private static final int SMB2_MAGIC = 0xFE534D42;

  private static final Native OPENAT = C.function("openat");
  private static final Native CLOSE = C.function("close");
  private static final Native FSYNC = C.function("fsync");
  private static final Native FSTATFS = C.function("fstatfs");
  private static final Native FCHMOD = C.function("fchmod");
  private static final Native FCHOWN = C.function("fchown");
  private static final Native FUTIMENS = C.function("futimens");
  private static final Native GETEUID = C.function("geteuid");
  private static final ThreadLocal<ByteBuffer> TIMES =
      ThreadLocal.withInitial(() -> Memory.struct(32));
  private static final ThreadLocal<ByteBuffer> STATFS =
      ThreadLocal.withInitial(() -> Memory.struct(120));

  private final String name;
  private int fd;

  Descriptor(int fd, String name) {
    this.fd = fd;
    this.name = name;
  }

  static int open(int directory, String name, int flags, String shownAs) throws OsError {
    int fd = OPENAT.callInt(directory, Names.first(name), flags | CLOSE_ON_EXEC, 0600);
    return (int) OsError.check(fd, "open", shownAs);
  }

  /** The worker's own user id. */
  public static int uid() {
    return GETEUID.callInt();
  }

  /** The raw path that messages show. */
  public final String name() {
    return name;
  }

  final int fd() {
    return fd;
  }

  public final Stat stat() throws OsError {
    return Objects.requireNonNull(Stat.find(fd, "", name));
  }

  public final boolean isOnSmb() {
    ByteBuffer statfs = STATFS.get();
    return FSTATFS.callInt(fd, Memory.address(statfs)) == 0
        && (statfs.getInt(0) == CIFS_MAGIC || statfs.getInt(0) == SMB2_MAGIC);
  }

  public final void sync() throws OsError {
    check(FSYNC.callInt(fd), "sync");
  }

  public final void setMode(int mode) throws OsError {
    checkAsOwner(FCHMOD.callInt(fd, mode), "set the mode of", name);
  }

  /**
   * For what only a file's owner may do. SMB shows every file as the mount's user's, even one that
   * this worker has just made, and then the mount's options decide the mode.
   */
  final void checkAsOwner(long result, String verb, String path) throws OsError {
    if (result < 0) {
      OsError refusal = OsError.last(verb, path);
      if (!refusal.is(OsError.EPERM) || !isOnSmb()) {
        throw refusal;
      }
    }
  }

  /**
   * Gives this file, which is {@code name} in {@code parent}, all but its content. Without its
   * owner a file loses its set-id bits, which would now lend the worker's ids.
   */
  public final void apply(
      Directory parent, String name, String shownAs, Stat.Attributes from, boolean withOwner)
      throws IOException {
    if (withOwner) {
      check(FCHOWN.callInt(fd, from.uid(), from.gid()), "set the owner of");
    }
    ExtendedAttributes.write(parent, name, shownAs, from.extended());
    setMode(withOwner || this instanceof Directory ? from.mode() : from.mode() & ~SET_ID);
    checkAsOwner(FUTIMENS.callInt(fd, times(from)), "set the time of", this.name);
  }

  static long times(Stat.Attributes from) {
    ByteBuffer times = TIMES.get();
    times.putLong(0, from.modifiedSeconds()).putLong(8, from.modifiedNanos());
    times.putLong(16, from.modifiedSeconds()).putLong(24, from.modifiedNanos());
    return Memory.address(times);
  }

  final long check(long result, String verb) throws OsError {
    return OsError.check(result, verb, name);
  }

  @Override
  public final void close() throws OsError {
    int open = fd;
    fd = -1;
    if (open >= 0) {
      check(CLOSE.callInt(open), "close");
    }
  }
}
