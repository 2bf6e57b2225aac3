package io.decant.worker.format;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.Spool;
import io.decant.worker.os.Memory;
import io.decant.worker.sink.Signatures;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Tells a disk's format from its first bytes. Whatever has no known type is a raw disk. */
public final class Formats {
  private record Refused(String magic, String what) {}

  /** What {@link FileType} does not know, or knows by too few bytes. */
  private static final List<Refused> REFUSED =
      List.of(
          new Refused(
              "\u00be\u00ba\u00fe\u00ca\0\0\0\0", "an ESXi snapshot, which needs its parent"),
          new Refused("COWD", "a VMDK delta disk, which needs its parent"),
          new Refused("QED\0", "a QED image"),
          new Refused("WithoutFreeSpace", "a Parallels image"),
          new Refused("WithouFreSpacExt", "a Parallels image"),
          new Refused("VMA\0", "a Proxmox backup"),
          new Refused("shdw\0", "an Apple ASIF image"),
          new Refused("sprs\0", "an Apple sparse image"),
          new Refused("encrcdsa", "an encrypted Apple disk image"),
          new Refused("partclone-image", "a Partclone image"),
          new Refused("age-encryption.org/", "a file encrypted with age"),
          new Refused("\u001f\u009d\u0090", "data packed by compress"),
          new Refused("]\0\0\u0080\0", "legacy LZMA data"),
          new Refused("]\0\0\0\4", "legacy LZMA data"),
          new Refused("MZ\u0090\0", "a Windows program"),
          new Refused("\u00ff\u00d8\u00ff\u00e0", "a JPEG picture"));

  private record Known(String name, int offset, String magic, Mapped.Parser parser) {}

  private static final String QCOW = "QFI\u00fb";

  private static final List<Known> MAPPED =
      List.of(
          new Known("VMDK", 0, VmdkHeader.MAGIC, VmdkHeader::parse),
          new Known("VHD", 0, Vhd.MAGIC, Vhd::parse),
          new Known("VHDX", 0, Vhdx.MAGIC, Vhdx::parse),
          new Known("VDI", Vdi.MAGIC_OFFSET, Vdi.MAGIC, Vdi::parse));

  private Formats() {}

  /** {@code declaredType} is what the server called the file, or empty. */
  public static Format recognise(
      Peeked file, String declaredType, Spool.Scratch scratch, Journal journal) throws IOException {
    String head = file.headText();
    if (head.startsWith(QCOW)) {
      var layout = new Qcow2(Qcow2Header.parse(file.head()));
      return new Mapped(layout.name(), _ -> layout, layout.clusterBytes(), file, scratch, journal);
    }
    Optional<Known> known = mapped(head);
    if (known.isPresent()) {
      return new Mapped(known.get().name(), known.get().parser(), 0, file, scratch, journal);
    }
    Optional<String> refusal = refusal(file, declaredType);
    if (refusal.isPresent()) {
      throw notADisk("the source", refusal.get());
    }
    return new Raw(file);
  }

  public static Failure notADisk(String subject, String what) {
    return Failure.unsupported(subject + " is " + what + ", not a disk image that can be imported");
  }

  /** Whether a file in an archive is a disk, and not something that came with one. */
  public static boolean couldBeDisk(Peeked file) throws Failure {
    String head = file.headText();
    if (head.startsWith(QCOW) || mapped(head).isPresent()) {
      return true;
    }
    boolean wholeSectors = file.size() == ByteSource.UNKNOWN || file.size() % 512 == 0;
    return (file.size() >= Memory.MIB || (wholeSectors && !isText(head)))
        && refusal(file, "").isEmpty();
  }

  /** What a file is, for a message. */
  public static String describe(Peeked file, String declaredType) throws Failure {
    return refusal(file, declaredType).orElse("a disk image or other binary data");
  }

  /** Bytes as text, one char for each. */
  static String text(ByteBuffer bytes, int offset, int length) {
    return StandardCharsets.ISO_8859_1.decode(bytes.slice(offset, length)).toString();
  }

  private static Optional<Known> mapped(String head) {
    for (Known known : MAPPED) {
      if (head.startsWith(known.magic(), known.offset())) {
        return Optional.of(known);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> refusal(Peeked file, String declaredType) throws Failure {
    String head = file.headText();
    if (head.isEmpty()) {
      return Optional.of("empty");
    }
    // One byte over and over is how disks are wiped and tested.
    if (head.length() == Peeked.HEAD_BYTES && head.regionMatches(0, head, 1, head.length() - 1)) {
      return Optional.empty();
    }
    for (Refused refused : REFUSED) {
      if (head.startsWith(refused.magic()) && Signatures.find(file.head()).isEmpty()) {
        return Optional.of(refused.what());
      }
    }
    return isText(head)
        ? document(head, declaredType)
        : FileType.otherThanDisk(file.head()).map(type -> "of the type '" + type + "'");
  }

  private static boolean isText(String head) {
    for (int i = 0; i < head.length(); i++) {
      if (head.charAt(i) < ' ' && "\t\r\n\f\b\033".indexOf(head.charAt(i)) < 0) {
        return false;
      }
    }
    return true;
  }

  /** No disk starts with a page of text, but sign-in pages and error messages do. */
  private static Optional<String> document(String head, String declaredType) {
    String text = head.replace("\u00ef\u00bb\u00bf", "").strip().toLowerCase(Locale.ROOT);
    String what;
    if (text.contains("<html") || text.contains("<!doctype html")) {
      what = "an HTML page";
    } else if (text.startsWith("<") || text.startsWith("{") || text.startsWith("[")) {
      what = "an XML, HTML or JSON document";
    } else if (text.contains("createtype=")) {
      what = "a VMDK descriptor, whose data is in other files";
    } else if (text.startsWith("version https://git-lfs")) {
      what = "a Git LFS pointer";
    } else if (head.length() < Peeked.HEAD_BYTES
        || head.contains("\n")
        || declaredType.startsWith("text/html")) {
      what = "text";
    } else {
      // A test pattern may be printable too, but has no lines.
      return Optional.empty();
    }
    String declared = declaredType.isEmpty() ? "" : " (Content-Type " + declaredType + ")";
    return Optional.of(what + declared);
  }
}
