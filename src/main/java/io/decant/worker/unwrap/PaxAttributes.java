package io.decant.worker.unwrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.decant.worker.os.ExtendedAttributes;
import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The extended attributes and ACLs in a tar entry's pax records, as Linux stores them. */
final class PaxAttributes {
  private static final String ATTRIBUTE = "SCHILY.xattr.";
  private static final Map<String, String> ACLS =
      Map.of(
          "SCHILY.acl.access",
          ExtendedAttributes.ACCESS_ACL,
          "SCHILY.acl.default",
          ExtendedAttributes.DEFAULT_ACL);
  private static final Pattern ACL_ENTRY =
      Pattern.compile(
          "(?<tag>user|group|mask|other):(?:(?<name>[^:]*):)?(?<rights>[r-][w-][x-])(?::(?<id>\\d{1,10}))?");

  private static final int MASK = 16;

  /** The kernel's tags. That of a named user or group is twice that of the owning one. */
  private static final Map<String, Integer> TAGS =
      Map.of("user", 1, "group", 4, "mask", MASK, "other", 32);

  private static final int ACL_VERSION = 2;

  private record AclEntry(int tag, long id, int rights) {}

  private PaxAttributes() {}

  /** Without owners, capabilities and other privileged attributes go the way of set-id bits. */
  static Map<String, String> of(Tar.Item item, boolean withOwners) throws Failure {
    var attributes = new HashMap<String, String>();
    long total = 0;
    for (var record : item.pax().entrySet()) {
      String key =
          record.getKey().startsWith(ATTRIBUTE)
              ? record.getKey().substring(ATTRIBUTE.length())
              : "";
      if (ExtendedAttributes.isKept(key) && (withOwners || key.matches("(?s)(user|system)\\..*"))) {
        attributes.put(key.replace("%3D", "=").replace("%25", "%"), record.getValue());
        total += record.getValue().length();
      }
    }
    for (var acl : ACLS.entrySet()) {
      String text = item.pax().get(acl.getKey());
      if (text != null && !attributes.containsKey(acl.getValue())) {
        attributes.put(acl.getValue(), encode(text, item));
        total += text.length();
      }
    }
    if (total > ExtendedAttributes.MAX_BYTES) {
      throw Failure.overLimit(
          Names.display(item.name()) + " has more than 64 KiB of extended attributes");
    }
    return attributes;
  }

  /** With an ACL, a mode's group bits are its mask; bsdtar stores the group's own rights there. */
  static int mode(Tar.Item item, Map<String, String> attributes) {
    int mode = item.header().getMode() & 07777;
    String acl = attributes.getOrDefault(ExtendedAttributes.ACCESS_ACL, "");
    for (int at = 4; at + 8 <= acl.length(); at += 8) {
      if (acl.charAt(at) == MASK) {
        return (mode & ~070) | (acl.charAt(at + 2) & 7) << 3;
      }
    }
    return mode;
  }

  private static String encode(String text, Tar.Item item) throws Failure {
    var entries = new ArrayList<AclEntry>();
    for (String line : text.replaceAll("[ \\t]*#.*", "").strip().split("[,\\n]", -1)) {
      Matcher entry = ACL_ENTRY.matcher(line.strip());
      String name = entry.matches() ? Objects.requireNonNullElse(entry.group("name"), "") : "?";
      String id =
          name.isEmpty() || name.matches("\\d{1,10}")
              ? name
              : entry.matches() ? entry.group("id") : null;
      if (id == null) {
        throw Failure.permanent(
            "AttributeNotKept",
            "the ACL of %s has the entry '%s', which gives no numeric id; make the archive with --xattrs in place of --acls"
                .formatted(Names.display(item.name()), Names.display(line)));
      }
      int tag = Objects.requireNonNull(TAGS.get(entry.group("tag")));
      int rights =
          Integer.parseInt(entry.group("rights").replaceAll("\\w", "1").replace('-', '0'), 2);
      entries.add(
          id.isEmpty()
              ? new AclEntry(tag, -1, rights)
              : new AclEntry(2 * tag, Long.parseLong(id), rights));
    }
    entries.sort(Comparator.comparingInt(AclEntry::tag).thenComparingLong(AclEntry::id));
    ByteBuffer acl =
        ByteBuffer.allocate(4 + 8 * entries.size())
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(ACL_VERSION);
    entries.forEach(
        entry ->
            acl.putShort((short) entry.tag())
                .putShort((short) entry.rights())
                .putInt((int) entry.id()));
    return new String(acl.array(), ISO_8859_1);
  }
}
