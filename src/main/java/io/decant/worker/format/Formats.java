package io.decant.worker.format;

import io.decant.worker.io.Peeked;
import io.decant.worker.io.Spool;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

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
          new Refused("%PDF-", "a PDF document"),
          new Refused("version https://git-lfs", "a Git LFS pointer"));

  private Formats() {}

  /** {@code declaredType} is what the server called the file, or empty. */
  public static Format recognise(Peeked file, String declaredType, Spool.Scratch scratch)
      throws IOException {
    String head = file.headText();
    if (head.isEmpty()) {
      throw Failure.unsupported("the source is empty");
    }
    if (head.startsWith("QFI\u00fb")) {
      return new Qcow2(file, scratch);
    }
    for (Refused refused : REFUSED) {
      if (head.startsWith(refused.magic())) {
        throw Failure.unsupported("the source is " + refused.what() + ", which is not supported");
      }
    }
    refuseDocument(head, declaredType);
    return new Raw(file);
  }

  /** No disk starts with a page of text, but sign-in pages and error messages do. */
  private static void refuseDocument(String head, String declaredType) throws Failure {
    for (int i = 0; i < head.length(); i++) {
      if (head.charAt(i) < ' ' && "\t\r\n\f".indexOf(head.charAt(i)) < 0) {
        return;
      }
    }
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
      return;
    }
    String declared = declaredType.isEmpty() ? "" : " (Content-Type " + declaredType + ")";
    throw Failure.unsupported("the source is " + what + declared + ", not a disk image");
  }
}
