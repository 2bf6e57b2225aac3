package io.decant.worker.os;

import java.io.IOException;

/** A system call's failure. */
public final class OsError extends IOException {
  public static final int EPERM = 1;
  public static final int ENOENT = 2;
  public static final int EINTR = 4;
  public static final int EIO = 5;
  public static final int ENXIO = 6;
  public static final int EAGAIN = 11;
  public static final int EACCES = 13;
  public static final int EEXIST = 17;
  public static final int ENOTDIR = 20;

  public static final int EFBIG = 27;
  public static final int ENOSPC = 28;
  public static final int EROFS = 30;

  public static final int ELOOP = 40;
  public static final int EBADMSG = 74;
  public static final int EOPNOTSUPP = 95;
  public static final int EUCLEAN = 117;
  public static final int EDQUOT = 122;

  private static final long serialVersionUID = 1;
  private static final Native STRERROR = Native.Library.C.function("strerror");

  private final int errno;

  /** The raw path of the file concerned; empty if there is none. */
  private final String path;

  private OsError(String action, String path, int errno) {
    super("cannot " + action + ": " + STRERROR.callText(errno));
    this.errno = errno;
    this.path = path;
  }

  /** From the {@code errno} of this thread's last call. */
  public static OsError last(String action) {
    return new OsError(action, "", Native.errno());
  }

  static OsError last(String verb, String name) {
    int errno = Native.errno();
    return new OsError(verb + " " + Names.display(name), name, errno);
  }

  /** The result of a call, unless it is negative. */
  static long check(long result, String verb, String name) throws OsError {
    if (result < 0) {
      throw last(verb, name);
    }
    return result;
  }

  public boolean is(int code) {
    return errno == code;
  }

  public boolean isOutOfSpace() {
    return errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  }

  /** What a filesystem answers once it has found itself corrupt, or has lost its storage. */
  public boolean isDamage() {
    return errno == EIO || errno == EROFS || errno == EUCLEAN || errno == EBADMSG;
  }

  /** Whether it concerns this directory, as the worker was given it, or something inside. */
  public boolean isWithin(String directory) {
    return (path + "/").startsWith(Names.raw(directory) + "/");
  }

  public boolean isDenied() {
    return errno == EACCES || errno == EPERM;
  }
}
