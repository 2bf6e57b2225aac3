package io.decant.worker.format;

import io.decant.worker.os.Memory;
import io.decant.worker.os.Native;
import io.decant.worker.sink.Signatures;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What libmagic, the database of {@code file}, takes some bytes for. */
final class FileType {
  /** Every test but the database's own, and none that opens or runs anything. */
  private static final int DATABASE_ONLY = 0x7fb000;

  /**
   * The database also guesses from a byte or two, and so has a name for one random disk in twenty.
   * A name counts only if this many bytes that are not zero speak for it.
   */
  private static final int EVIDENCE_NEEDED = 4;

  private static final int EVIDENCE_SPAN = 64;
  private static final Pattern DISK =
      Pattern.compile(
          "(?i)file ?system|partition|boot (sector|block|loader)|\\bMBR\\b|floppy|disk ?label|swap file"
              + "|LUKS|RAID|LVM|\\bvolume\\b|HFS .*data|ISO 9660|ASM disk|DRBD|bcache");

  private static @Nullable FileType loaded;

  private final Native describe;
  private final long database;
  private final ByteBuffer sample = Memory.allocate(Signatures.SPAN);

  private FileType() throws Failure {
    Native.Library library = Native.Library.load("libmagic.so.1");
    describe = library.function("magic_buffer");
    database = library.function("magic_open").call(DATABASE_ONLY);
    if (database == 0 || library.function("magic_load").callInt(database, 0) != 0) {
      throw Failure.permanent("MissingLibrary", "libmagic's database is not installed");
    }
  }

  private static FileType load(ByteBuffer bytes) throws Failure {
    if (loaded == null) {
      loaded = new FileType();
    }
    loaded.sample.clear().put(bytes.duplicate()).flip();
    return loaded;
  }

  /** Whether they start a partition table, a filesystem or a volume. */
  static synchronized boolean isDisk(ByteBuffer start) throws Failure {
    if (Signatures.find(start.duplicate()).isPresent()) {
      return true;
    }
    return DISK.matcher(load(start).name()).find();
  }

  /** The name of what they start, if that is certain and no disk. */
  static synchronized Optional<String> otherThanDisk(ByteBuffer start) throws Failure {
    if (Signatures.find(start.duplicate()).isPresent()) {
      return Optional.empty();
    }
    FileType type = load(start);
    String name = type.name();
    String kind = name.replaceFirst("(?s)[,(].*", "").strip();
    return kind.equals("data")
            || kind.isEmpty()
            || DISK.matcher(kind).find()
            || !type.isCertain(firstWord(name))
        ? Optional.empty()
        : Optional.of(kind);
  }

  /** Inverts one byte at a time, and counts those without which the verdict changes. */
  private boolean isCertain(String verdict) {
    int evidence = 0;
    for (int at = 0;
        at < Math.min(EVIDENCE_SPAN, sample.limit()) && evidence < EVIDENCE_NEEDED;
        at++) {
      byte original = sample.get(at);
      if (original != 0) {
        sample.put(at, (byte) ~original);
        evidence += firstWord(name()).equals(verdict) ? 0 : 1;
        sample.put(at, original);
      }
    }
    return evidence == EVIDENCE_NEEDED;
  }

  private String name() {
    return describe.callText(database, Memory.address(sample), sample.limit());
  }

  private static String firstWord(String name) {
    return name.replaceFirst("(?s)\\W.*", "");
  }
}
