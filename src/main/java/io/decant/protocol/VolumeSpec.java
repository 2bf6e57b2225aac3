package io.decant.protocol;

import java.util.Map;
import java.util.regex.Pattern;

/**
 * A local volume. As JSON it is also the pool's {@code volume.json}, which is a stored format.
 *
 * @param name that of its PersistentVolume
 * @param fsType the filesystem to make inside an image; empty for a Block volume or a directory
 * @param tags whose volume it is, under the keys below
 */
public record VolumeSpec(
    String pool, String name, String plugin, long bytes, String fsType, Map<String, String> tags) {

  public static final String CLAIM_NAMESPACE_TAG = "kubernetes.io/created-for/pvc/namespace";
  public static final String CLAIM_NAME_TAG = "kubernetes.io/created-for/pvc/name";
  public static final String VOLUME_NAME_TAG = "kubernetes.io/created-for/pv/name";

  /** Each folder in it is a pool. The agent sees it here, wherever the node has it. */
  public static final String POOLS = "/var/lib/decant";

  /** Links to loop devices. They are in memory, so that none outlives its device's number. */
  public static final String DEVICES = "/run/decant";

  public static final String DEFAULT_POOL = "default";

  /** A new pool whose name begins like this gets reflinks, whatever its filesystem. */
  public static final String REFLINK_POOL = "reflink";

  /** When a snapshot was taken, as an ISO instant. */
  public static final String TAKEN_AT_TAG = "decant.io/takenAt";

  private static final long MIB = 1 << 20;
  private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

  public VolumeSpec {
    requireName(pool);
    requireName(name);
    if (bytes <= 0) {
      throw new IllegalArgumentException("A volume's size must be positive, not " + bytes);
    }
    tags = Map.copyOf(tags);
  }

  /** Such a name is one path component, and never looks like an option. */
  public static boolean isName(String text) {
    return NAME.matcher(text).matches();
  }

  static void requireName(String text) {
    if (!isName(text)) {
      throw new IllegalArgumentException(
          "\"" + text + "\" is not a name of lower-case letters, digits and inner hyphens");
    }
  }

  /**
   * What it takes from its pool. An image is the larger by its filesystem's journal, tables and
   * reserves, so that its files get all of {@code bytes}.
   */
  public long poolBytes() {
    return fsType.isEmpty() ? bytes : bytes + filesystemBytes(bytes, fsType);
  }

  public static long filesystemBytes(long bytes, String fsType) {
    long journal = fsType.equals("ext4") ? Math.min(bytes / 7 + 6 * MIB, 112 * MIB) : 112 * MIB;
    return Math.ceilDiv(bytes / 32 + journal, MIB) * MIB;
  }

  public VolumeSpec withBytes(long newBytes) {
    return new VolumeSpec(pool, name, plugin, newBytes, fsType, tags);
  }

  public VolumeSpec withTags(Map<String, String> newTags) {
    return new VolumeSpec(pool, name, plugin, bytes, fsType, newTags);
  }
}
