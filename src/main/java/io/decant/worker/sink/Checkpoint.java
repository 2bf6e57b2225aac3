package io.decant.worker.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.Json;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Mixer;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import java.nio.ByteBuffer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far a transfer has got, in one page. docs/reference/worker.md gives the stored format.
 *
 * @param source a fingerprint of what was being read; empty if there is nothing to resume
 * @param position what is on the disk for good, in the reader's own terms
 * @param doneBytes the progress to show
 * @param zeroedTo how much of a device has been cleared of older data
 * @param digest the state of the user's checksum; empty without one
 * @param attachment describes the state of a stream, which is stored beside the page
 */
public record Checkpoint(
    String source,
    long position,
    long doneBytes,
    long zeroedTo,
    String digest,
    @Nullable Attachment attachment) {
  public static final Checkpoint START = new Checkpoint("", 0, 0, 0, "");

  /** Raise this when a field's meaning changes, the order of a qcow2's pieces included. */
  private static final int VERSION = 1;

  private static final String MAGIC = "decant-checkpoint ";

  /** Tells bytes that are whole from bytes that a kill or a later write has torn. */
  public record Attachment(int length, String fingerprint) {
    static Attachment of(byte[] bytes) {
      return new Attachment(bytes.length, Checkpoint.fingerprint(bytes));
    }
  }

  public Checkpoint(String source, long position, long doneBytes, long zeroedTo, String digest) {
    this(source, position, doneBytes, zeroedTo, digest, null);
  }

  Checkpoint withZeroedTo(long offset) {
    return new Checkpoint(source, position, doneBytes, offset, digest, attachment);
  }

  Checkpoint with(byte[] state) {
    return new Checkpoint(
        source,
        position,
        doneBytes,
        zeroedTo,
        digest,
        state.length == 0 ? null : Attachment.of(state));
  }

  /** The attachment from a file, in which it starts on a page; no bytes unless it is whole. */
  byte[] readAttachment(OpenFile file, long offset) throws OsError {
    if (attachment == null || attachment.length() < 0 || attachment.length() > Journal.MAX_BYTES) {
      return new byte[0];
    }
    var bytes = new byte[attachment.length()];
    ByteBuffer pages = pages(bytes);
    file.read(pages, offset);
    pages.get(0, bytes);
    return Attachment.of(bytes).equals(attachment) ? bytes : new byte[0];
  }

  static ByteBuffer pages(byte[] bytes) {
    return Memory.allocate((int) Memory.alignUp(bytes.length, Memory.PAGE)).put(0, bytes);
  }

  /** A short stand-in for text that may be long or private. It resists accidents, not attacks. */
  public static String fingerprint(String text) {
    return fingerprint(text.getBytes(UTF_8));
  }

  private static String fingerprint(byte[] bytes) {
    return Long.toHexString(Mixer.checksum(ByteBuffer.wrap(bytes)));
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
