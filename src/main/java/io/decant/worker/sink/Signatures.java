package io.decant.worker.sink;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;

/** Recognises what a device holds by the magic numbers near its start. */
public final class Signatures {
  public static final int SPAN = 512 << 10;

  private record Magic(String name, int offset, String bytes) {}

  private static final List<Magic> KNOWN =
      List.of(
          new Magic("a GPT partition table", 512, "EFI PART"),
          new Magic("a GPT partition table", 4096, "EFI PART"),
          new Magic("an ext filesystem", 1080, "S\u00ef"),
          new Magic("an XFS filesystem", 0, "XFSB"),
          new Magic("a btrfs filesystem", 0x10040, "_BHRfS_M"),
          new Magic("an F2FS filesystem", 1024, "\u0010 \u00f5\u00f2"),
          new Magic("an EROFS filesystem", 1024, "\u00e2\u00e1\u00f5\u00e0"),
          new Magic("a SquashFS filesystem", 0, "hsqs"),
          new Magic("an NTFS filesystem", 3, "NTFS    "),
          new Magic("an exFAT filesystem", 3, "EXFAT   "),
          new Magic("a ReFS filesystem", 3, "ReFS"),
          new Magic("an OCFS2 filesystem", 8192, "OCFSV2"),
          new Magic("a GFS2 filesystem", 0x10000, "\u0001\u0016\u0019p"),
          new Magic("an ISO 9660 filesystem", 0x8001, "CD001"),
          new Magic("a UDF filesystem", 0x8001, "BEA01"),
          new Magic("a ZFS pool", 0x3fd8, "\u0011z\u000c\u00b1z\u00da\u0010\u0002"),
          new Magic("a ZFS pool", 0x1ffd8, "\u0011z\u000c\u00b1z\u00da\u0010\u0002"),
          new Magic("a LUKS volume", 0, "LUKS\u00ba\u00be"),
          new Magic("an LVM volume", 0, "LABELONE"),
          new Magic("an LVM volume", 512, "LABELONE"),
          new Magic("a RAID member", 0, "\u00fcN+\u00a9"),
          new Magic("a RAID member", 4096, "\u00fcN+\u00a9"),
          new Magic("a Ceph OSD", 0, "bluestore block device"),
          new Magic("swap space", 4086, "SWAPSPACE2"),
          new Magic("a qcow2 image", 0, "QFI\u00fb"),
          new Magic("a partition table or boot sector", 510, "U\u00aa"));

  private Signatures() {}

  public static Optional<String> find(ByteBuffer start) {
    String text = StandardCharsets.ISO_8859_1.decode(start).toString();
    for (Magic magic : KNOWN) {
      if (text.startsWith(magic.bytes(), magic.offset())) {
        return Optional.of(magic.name());
      }
    }
    return Optional.empty();
  }
}
