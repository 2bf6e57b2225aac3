package io.decant.worker.format;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.Spool;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Tells a disk's format from its first bytes. Whatever is not recognised is a raw disk. */
public final class Formats {
  private record Refused(String magic, String what) {}

  /** Written to a volume as they came, these would pass for disks that do not boot. */
  private static final List<Refused> REFUSED =
      List.of(
          new Refused("# Disk DescriptorFile", "a VMDK descriptor, whose data is in other files"),
          new Refused("COWD", "a VMDK delta disk"),
          new Refused("QED\0", "a QED image"),
          new Refused("WithoutFreeSpace", "a Parallels image"),
          new Refused("WithouFreSpacExt", "a Parallels image"),
          new Refused("Bochs Virtual HD Image", "a Bochs image"),
          new Refused("VMA\0", "a Proxmox backup"),
          new Refused("MSWIM\0", "a Windows WIM archive"),
          new Refused(":\u00ff&\u00ed", "an Android sparse image"),
          new Refused("7z\u00bc\u00af'\u001c", "a 7z archive"),
          new Refused("Rar!\u001a\u0007", "a RAR archive"),
          new Refused("\u0004\"M\u0018", "LZ4 data"),
          new Refused("\u0089LZO\0", "lzop data"),
          new Refused("LZIP\u0001", "lzip data"),
          new Refused("]\0\0\u0080\0", "legacy LZMA data"),
          new Refused("\u0089PNG\r\n", "a PNG picture"),
          new Refused("%PDF-", "a PDF document"),
          new Refused("version https://git-lfs", "a Git LFS pointer"));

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
  public static Format recognise(Peeked file, String declaredType, Spool.Scratch scratch)
      throws IOException {
    String head = file.headText();
    if (head.startsWith(QCOW)) {
      var layout = new Qcow2(Qcow2Header.parse(file.head()));
      return new Mapped(layout.name(), _ -> layout, layout.clusterBytes(), file, scratch);
    }
    Optional<Known> known = mapped(head);
    if (known.isPresent()) {
      return new Mapped(known.get().name(), known.get().parser(), 0, file, scratch);
    }
    Optional<String> refusal = refusal(head, declaredType);
    if (refusal.isPresent()) {
      throw Failure.unsupported(
          "the source is " + refusal.get() + ", not a disk image that can be imported");
    }
    return new Raw(file);
  }

  /** Whether a file in an archive is a disk, and not something that came with one. */
  public static boolean couldBeDisk(Peeked file) {
    String head = file.headText();
    if (head.startsWith(QCOW) || mapped(head).isPresent()) {
      return true;
    }
    boolean wholeSectors = file.size() == ByteSource.UNKNOWN || file.size() % 512 == 0;
    return refusal(head, "").isEmpty()
        && (file.size() >= Memory.MIB || (wholeSectors && !isText(head)));
  }

  /** What a file is, for a message. */
  public static String describe(Peeked file, String declaredType) {
    return refusal(file.headText(), declaredType).orElse("a disk image or other binary data");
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

  private static Optional<String> refusal(String head, String declaredType) {
    if (head.isEmpty()) {
      return Optional.of("empty");
    }
    for (Refused refused : REFUSED) {
      if (head.startsWith(refused.magic())) {
        return Optional.of(refused.what());
      }
    }
    return isText(head) ? document(head, declaredType) : Optional.empty();
  }

  private static boolean isText(String head) {
    for (int i = 0; i < head.length(); i++) {
      if (head.charAt(i) < ' ' && "\t\r\n\f".indexOf(head.charAt(i)) < 0) {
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
      what = "a VMDK descriptor";
    } else if (head.length() < Peeked.HEAD_BYTES || declaredType.startsWith("text/html")) {
      what = "text";
    } else {
      return Optional.empty();
    }
    String declared = declaredType.isEmpty() ? "" : " (Content-Type " + declaredType + ")";
    return Optional.of(what + declared);
  }
}
