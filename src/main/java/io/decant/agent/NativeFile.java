package io.decant.agent;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.Optional;

/** An open file, for the system calls that Java lacks. For Linux on x86-64 and AArch64. */
final class NativeFile implements AutoCloseable {
  private static final int O_RDONLY = 0;
  private static final int O_RDWR = 2;
  private static final int O_EXCL = 0x80;
  private static final int SEEK_DATA = 3;
  private static final int SEEK_HOLE = 4;
  private static final int FALLOC_FL_KEEP_SIZE = 1;
  private static final int POSIX_FADV_DONTNEED = 4;
  private static final int LOOP_CTL_REMOVE = 0x4C81;
  private static final long FS_IOC_FIEMAP = 0xC020660BL;
  private static final int FIEMAP_EXTENT_UNWRITTEN = 0x800;
  private static final int UMOUNT_NOFOLLOW = 8;
  private static final int ENOENT = 2;
  private static final int ENXIO = 6;
  private static final int EBUSY = 16;
  private static final int EINVAL = 22;
  private static final int ENOSPC = 28;
  private static final int EOPNOTSUPP = 95;

  /** Integers and pointers travel in the same registers, so one signature serves every call. */
  @SuppressWarnings("restricted")
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
              Linker.Option.captureCallState("errno"));

  enum Allocation {
    DONE,
    NO_SPACE,
    UNSUPPORTED
  }

  /** A range of the device that holds a file. */
  interface ExtentTest {
    boolean test(long deviceOffset, long length) throws IOException;
  }

  private final Path path;
  private final long descriptor;

  private NativeFile(Path path, long descriptor) throws IOException {
    this.path = path;
    this.descriptor = descriptor;
    check("open", descriptor);
  }

  static NativeFile forReading(Path file) throws IOException {
    return new NativeFile(file, open(file, O_RDONLY));
  }

  static NativeFile forWriting(Path file) throws IOException {
    return new NativeFile(file, open(file, O_RDWR));
  }

  /** Nothing can mount the device until the result is closed. Empty if it is mounted. */
  static Optional<NativeFile> exclusive(Path device) throws IOException {
    long descriptor = open(device, O_RDONLY | O_EXCL);
    return descriptor == -EBUSY
        ? Optional.empty()
        : Optional.of(new NativeFile(device, descriptor));
  }

  /** False if the device is attached or open. */
  static boolean removeLoopDevice(int number) throws IOException {
    try (NativeFile control = forWriting(Path.of("/dev/loop-control"))) {
      return call("ioctl", control.descriptor, LOOP_CTL_REMOVE, number, 0) >= 0;
    }
  }

  /** Removes the topmost mount. False if there is none. */
  static boolean unmount(Path target) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      long result =
          call("umount2", arena.allocateFrom(target.toString()).address(), UMOUNT_NOFOLLOW, 0, 0);
      if (result < 0 && result != -EINVAL && result != -ENOENT) {
        throw new IOException("Unmounting " + target + " failed with errno " + -result + ".");
      }
      return result == 0;
    }
  }

  /** Whether each extent that is allocated but not yet written passes the test. */
  boolean allUnwrittenExtents(ExtentTest test) throws IOException {
    // The kernel's struct fiemap, which a struct fiemap_extent follows for each extent.
    int header = 32;
    int entry = 56;
    int batch = 512;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment map = arena.allocate(header + (long) batch * entry, 8);
      map.set(JAVA_LONG, 8, Long.MAX_VALUE);
      map.set(JAVA_INT, 24, batch);
      do {
        check("FIEMAP", call("ioctl", descriptor, FS_IOC_FIEMAP, map.address(), 0));
        for (int index = 0; index < map.get(JAVA_INT, 20); index++) {
          MemorySegment extent = map.asSlice(header + (long) index * entry);
          long length = extent.get(JAVA_LONG, 16);
          if ((extent.get(JAVA_INT, 40) & FIEMAP_EXTENT_UNWRITTEN) != 0
              && !test.test(extent.get(JAVA_LONG, 8), length)) {
            return false;
          }
          map.set(JAVA_LONG, 0, extent.get(JAVA_LONG, 0) + length);
        }
      } while (map.get(JAVA_INT, 20) == batch);
      return true;
    }
  }

  /** Changes neither the content nor the length. */
  Allocation allocate(long offset, long length) throws IOException {
    long result = call("fallocate", descriptor, FALLOC_FL_KEEP_SIZE, offset, length);
    if (result == -ENOSPC) {
      return Allocation.NO_SPACE;
    }
    if (result == -EOPNOTSUPP) {
      return Allocation.UNSUPPORTED;
    }
    check("fallocate", result);
    return Allocation.DONE;
  }

  /** Negative if only holes follow. */
  long nextData(long offset) throws IOException {
    long result = call("lseek", descriptor, offset, SEEK_DATA, 0);
    return result == -ENXIO ? -1 : check("lseek", result);
  }

  long nextHole(long offset) throws IOException {
    return check("lseek", call("lseek", descriptor, offset, SEEK_HOLE, 0));
  }

  void dropCache() {
    call("posix_fadvise", descriptor, 0, 0, POSIX_FADV_DONTNEED);
  }

  @Override
  public void close() {
    call("close", descriptor, 0, 0, 0);
  }

  private long check(String function, long result) throws IOException {
    if (result < 0) {
      throw new IOException(function + " of " + path + " failed with errno " + -result + ".");
    }
    return result;
  }

  private static long open(Path file, int flags) {
    try (Arena arena = Arena.ofConfined()) {
      return call("open", arena.allocateFrom(file.toString()).address(), flags, 0, 0);
    }
  }

  /** Returns the result, or the negated errno. */
  private static long call(String function, long a, long b, long c, long d) {
    MemorySegment address = Linker.nativeLinker().defaultLookup().findOrThrow(function);
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment errno = arena.allocate(Linker.Option.captureStateLayout());
      long register = (long) CALL.invokeExact(address, errno, a, b, c, d);
      // The others return an int, which leaves the register's upper half undefined.
      long result = function.equals("lseek") ? register : (int) register;
      return result == -1 ? -errno.get(JAVA_INT, 0) : result;
    } catch (Throwable impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
