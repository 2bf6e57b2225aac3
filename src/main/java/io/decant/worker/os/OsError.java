package io.decant.worker.os;

import java.io.IOException;

/** A system call's failure. */
public final class OsError extends IOException {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EINTR = 4;
  public static final int ENXIO = 6;
  public static final int EAGAIN = 11;
  public static final int EACCES = 13;
  public static final int EEXIST = 17;
  public static final int ENOTDIR = 20;

  public static final int EFBIG = 27;
  public static final int ENOSPC = 28;

  public static final int ELOOP = 40;
  public static final int EDQUOT = 122;

  private static final long serialVersionUID = 1;
  private static final Native STRERROR = Native.Library.C.function("strerror");

  private final int errno;

  private OsError(String action, int errno) {
    super("cannot " + action + ": " + STRERROR.callText(errno));
    this.errno = errno;
  }

  /** From the {@code errno} of this thread's last call. */
  public static OsError last(String action) {
    return new OsError(action, Native.errno());
  }

  /** The result of a call, unless it is negative. */
  static long check(long result, String verb, String name) throws OsError {
    if (result < 0) {
      int errno = Native.errno();
      throw new OsError(verb + " " + Names.display(name), errno);
    }
    return result;
  }

  public boolean is(int code) {
    return errno == code;
  }

  public boolean isOutOfSpace() {
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  }

  public boolean isDenied() {
    return errno == EACCES || errno == EPERM;
  }
}
