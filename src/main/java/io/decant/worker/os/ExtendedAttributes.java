package io.decant.worker.os;

import static io.decant.worker.os.Native.Library.C;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Extended attributes, ACLs among them, as raw names and values. What belongs to the volume and not
 * to the file is left out: SELinux labels, a filesystem's own settings, and Decant's receipts.
 */
public final class ExtendedAttributes {
  public static final String ACCESS_ACL = "system.posix_acl_access";
  public static final String DEFAULT_ACL = "system.posix_acl_default";
  private static final String NFS_ACL = "system.nfs4_acl";

  /** The kernel's limit for one value and for a list of names, and ours for one file's in all. */
  public static final int MAX_BYTES = 64 << 10;

  private static final Pattern KEPT =
      Pattern.compile(
          "(?s)(?!user\\.decant\\.|security\\.selinux$)(user\\.|trusted\\.|security\\.|system\\.(posix_acl_|nfs4_acl$)).*");

  private static final Native LIST = C.function("llistxattr");
  private static final Native GET = C.function("lgetxattr");
  private static final Native SET = C.function("lsetxattr");
  private static final Native REMOVE = C.function("lremovexattr");
  private static final ThreadLocal<ByteBuffer> BYTES =
      ThreadLocal.withInitial(() -> Memory.allocate(MAX_BYTES));

  private ExtendedAttributes() {}

  public static boolean isKept(String key) {
    return KEPT.matcher(key).matches();
  }

  /** Of one entry of a directory, which is {@code .} for the directory itself. */
  public static Map<String, String> read(Directory parent, String name) throws IOException {
    ByteBuffer bytes = BYTES.get();
    long length = LIST.call(path(parent, name), Memory.address(bytes), MAX_BYTES);
    if (length == 0 || (length < 0 && Native.errno() == OsError.EOPNOTSUPP)) {
      return Map.of();
    }
    String shown = parent.name() + "/" + name;
    OsError.check(length, "list the attributes of", shown);
    var found = new TreeMap<String, String>();
    long total = 0;
    for (String key : Names.read(bytes, 0, (int) length - 1).split("\0", -1)) {
      if (isKept(key)) {
        long size =
            GET.call(path(parent, name), Names.second(key), Memory.address(bytes), MAX_BYTES);
        total += key.length() + OsError.check(size, "read the attributes of", shown);
        found.put(key, Names.read(bytes, 0, (int) size));
      }
    }
    if (total > MAX_BYTES) {
      throw Failure.overLimit(
          Names.display(shown) + " has more than 64 KiB of extended attributes");
    }
    found.computeIfPresent(NFS_ACL, (_, acl) -> namesSomeone(acl) ? acl : null);
    return found;
  }

  /** Every file on NFS 4 has an ACL, which without named users says no more than its mode. */
  private static boolean namesSomeone(String acl) {
    return !acl.replaceAll("(?s).{16}(OWNER@\0\0|GROUP@\0\0|EVERYONE@\0\0\0)", "")
        .matches("(?s).{0,4}");
  }

  /** Comes after the owner is set, which clears capabilities, and before the mode is. */
  public static void write(
      Directory parent, String name, String shownAs, Map<String, String> attributes)
      throws IOException {
    // An ACL may take away the right to write, which a user's attribute needs.
    for (var attribute : new TreeMap<>(attributes).descendingMap().entrySet()) {
      byte[] value = attribute.getValue().getBytes(ISO_8859_1);
      long address = Memory.address(BYTES.get().put(0, value));
      if (SET.callInt(
              path(parent, name), Names.second(attribute.getKey()), address, value.length, 0)
          < 0) {
        OsError refusal =
            OsError.last(
                "keep the attribute " + Names.display(attribute.getKey()) + " of", shownAs);
        // ext4 says that it is full when an attribute does not fit its one block.
        boolean isFull = refusal.isOutOfSpace() && parent.freeBytes() < Memory.MIB;
        throw isFull || refusal.isDamage()
            ? refusal
            : Failure.permanent("AttributeNotKept", Failure.describe(refusal));
      }
    }
  }

  /** So that what is made in the directory has the ACLs that it is given, and no others. */
  public static void stopInheritance(Directory directory) {
    REMOVE.call(path(directory, "."), Names.second(DEFAULT_ACL));
  }

  /** These calls have no form that takes a directory and a name. */
  private static long path(Directory parent, String name) {
    return Names.first("/proc/self/fd/" + parent.fd() + "/" + name);
  }
}
