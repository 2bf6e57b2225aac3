package io.decant.worker.os;

import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code statx} says of a file. A link is never followed.
 *
 * @param changed the ctime, which unlike the time in the attributes no writer can put back
 */
public record Stat(
    int type,
    Attributes attributes,
    long size,
    long allocated,
    long inode,
    int links,
    Time changed) {
  public static final int FIFO = 0x1000;
  public static final int DIRECTORY = 0x4000;

  public static final int REGULAR = 0x8000;
  public static final int SYMLINK = 0xA000;
  public static final int SOCKET = 0xC000;

  private static final int BASIC_STATS = 0x7ff;
  private static final int NOFOLLOW_OR_SELF = 0x100 | 0x1000;
  private static final Native STATX = Native.Library.C.function("statx");
  private static final ThreadLocal<ByteBuffer> RESULT =
      ThreadLocal.withInitial(() -> Memory.struct(256));

  /**
   * What a copy keeps of a file besides its content. A stat knows no {@link ExtendedAttributes}.
   */
  public record Attributes(
      int mode,
      int uid,
      int gid,
      long modifiedSeconds,
      int modifiedNanos,
      Map<String, String> extended) {
    public Attributes with(Map<String, String> others) {
      return new Attributes(mode, uid, gid, modifiedSeconds, modifiedNanos, others);
    }
  }

  /** Since 1970. A volume may hold numbers that the JDK's types refuse. */
  public record Time(long seconds, int nanos) {}

  /** Differs after any write in a later tick of the clock, and is the same at every mount. */
  public String version() {
    return size
        + " "
        + attributes.modifiedSeconds()
        + "."
        + attributes.modifiedNanos()
        + " "
        + changed.seconds()
        + "."
        + changed.nanos();
  }

  /** Null if there is no such entry. An empty name means the descriptor itself. */
  static @Nullable Stat find(int directory, String name, String shownAs) throws OsError {
    ByteBuffer out = RESULT.get();
    int result =
        STATX.callInt(
            directory, Names.first(name), NOFOLLOW_OR_SELF, BASIC_STATS, Memory.address(out));
    if (result < 0 && Native.errno() == OsError.ENOENT) {
      return null;
    }
    OsError.check(result, "examine", shownAs);
    int mode = Short.toUnsignedInt(out.getShort(28));
    return new Stat(
        mode & 0xF000,
        new Attributes(
            mode & 0xFFF,
            out.getInt(20),
            out.getInt(24),
            out.getLong(112),
            out.getInt(120),
            Map.of()),
        out.getLong(40),
        out.getLong(48) * 512,
        out.getLong(32) ^ ((long) out.getInt(140) << 44),
        out.getInt(16),
        new Time(out.getLong(96), out.getInt(104)));
  }
}
