package io.decant.worker.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Json;
import io.decant.worker.os.Memory;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * How far a transfer has got, in one page. docs/worker.md gives the stored format.
 *
 * @param source a fingerprint of what was being read; empty if there is nothing to resume
 * @param position what is on the disk for good, in the reader's own terms
 * @param doneBytes the progress to show
 * @param zeroedTo how much of a device has been cleared of older data
 * @param digest the state of the user's checksum; empty without one
 */
public record Checkpoint(
    String source, long position, long doneBytes, long zeroedTo, String digest) {
  public static final Checkpoint START = new Checkpoint("", 0, 0, 0, "");

  /** Raise this when a field's meaning changes, the order of a qcow2's pieces included. */
  private static final int VERSION = 1;

  private static final String MAGIC = "decant-checkpoint ";

  Checkpoint withZeroedTo(long offset) {
    return new Checkpoint(source, position, doneBytes, offset, digest);
  }

  /** A short stand-in for text that may be long or private. It resists accidents, not attacks. */
  public static String fingerprint(String text) {
    var first = new CRC32C();
    var second = new CRC32();
    first.update(text.getBytes(UTF_8));
    second.update(text.getBytes(UTF_8));
    return Long.toHexString(first.getValue() << 32 | second.getValue());
  }

  ByteBuffer encode(String transferId) {
    String body = Json.write(this);
    String text = firstLine(transferId) + VERSION + " " + fingerprint(body) + " " + body + "\n";
    return Memory.allocate(Memory.PAGE).put(0, text.getBytes(UTF_8));
  }

  /**
   * Empty unless the page is this attempt's. The first line never changes, so a torn write, like
   * another version of the format, still marks the volume as ours and only loses the progress.
   */
  static Optional<Checkpoint> decode(ByteBuffer page, String transferId) {
    String text = UTF_8.decode(page.duplicate()).toString();
    String first = firstLine(transferId);
    if (!text.startsWith(first)) {
      return Optional.empty();
    }
    String[] parts = text.substring(first.length()).lines().findFirst().orElse("").split(" ", 3);
    boolean sound =
        parts.length == 3
            && parts[0].equals(String.valueOf(VERSION))
            && parts[1].equals(fingerprint(parts[2]));
    return Optional.of(sound ? Json.read(parts[2], Checkpoint.class) : START);
  }

  /** Whether the page was written by any attempt of this claim. */
  static boolean belongsTo(ByteBuffer page, String owner) {
    String text = UTF_8.decode(page.duplicate()).toString();
    return text.startsWith(firstLine(owner)) || text.startsWith(MAGIC + owner + "-");
  }

  private static String firstLine(String transferId) {
    return MAGIC + transferId + "\n";
  }
}
