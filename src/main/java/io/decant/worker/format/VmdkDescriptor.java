package io.decant.worker.format;

import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The text file that lists a VMDK's extents.
 *
 * @param path its own, within an archive
 */
public record VmdkDescriptor(String path, boolean hasParent, List<Extent> extents) {
  private static final Pattern PARENT =
      Pattern.compile("parentFileNameHint|parentCID *= *(?! |\"?(?i:f{8}))");
  private static final Pattern ACCESS = Pattern.compile("(?i)(RW|RDONLY|NOACCESS)\\s.*");
  private static final Pattern EXTENT =
      Pattern.compile(
          "\\w+\\s+(?<sectors>\\d{1,12})\\s+(?<type>\\w+)(?:\\s+\"(?<file>[^\"]+)\"(?:\\s+(?<skip>\\d{1,12}))?)?");
  private static final Pattern USUAL_NAME =
      Pattern.compile("(?is)(?<disk>.+)-(?:flat|[sf](?<number>\\d{3,4}))\\.vmdk");
  private static final int MAX_EXTENTS = 10_000;

  /**
   * A part of the disk.
   *
   * @param path within the archive; empty for a part that is all zeros
   * @param skip how much of a flat file comes before the part
   */
  public record Extent(String path, String type, long start, long length, long skip) {
    boolean isFlat() {
      return type.equals("FLAT") || type.equals("VMFS");
    }
  }

  public static boolean starts(String head) {
    return !head.startsWith(VmdkHeader.MAGIC)
        && head.matches("(?is)(\u00ef\u00bb\u00bf)?\\s*(#|version|encoding|CID).*")
        && head.replaceFirst("(?s)\0.*", "").matches("(?is).*\\bcreateType\\s*=.*");
  }

  /** An extent's name is taken from the descriptor's folder, and never leads anywhere else. */
  public static VmdkDescriptor parse(String path, String text) throws Failure {
    String folder = Names.folder(path);
    var extents = new ArrayList<Extent>();
    long start = 0;
    for (String line :
        text.replace("\0", "")
            .lines()
            .map(String::strip)
            .filter(ACCESS.asMatchPredicate())
            .toList()) {
      Matcher extent = EXTENT.matcher(line);
      if (!extent.matches() || extents.size() == MAX_EXTENTS) {
        throw Failure.corrupt(path + " has an extent that cannot be read: " + line);
      }
      String file = extent.group("file");
      long length = Long.parseLong(extent.group("sectors")) * VmdkHeader.SECTOR;
      extents.add(
          new Extent(
              file == null ? "" : folder + file.replaceFirst("^\\./", ""),
              extent.group("type").toUpperCase(Locale.ROOT),
              start,
              length,
              Long.parseLong(Objects.requireNonNullElse(extent.group("skip"), "0"))
                  * VmdkHeader.SECTOR));
      start += length;
    }
    return new VmdkDescriptor(path, namesParent(text), List.copyOf(extents));
  }

  static boolean namesParent(String text) {
    return PARENT.matcher(text).find();
  }

  public static Failure needsParent(String what) {
    return Failure.unsupported(what + " is a snapshot that needs its parent; flatten it first");
  }

  /** The descriptor that VMware and QEMU would have written for a file of this name. */
  public static Optional<String> usualPathFor(String extent) {
    Matcher name = USUAL_NAME.matcher(extent);
    return name.matches() ? Optional.of(name.group("disk") + ".vmdk") : Optional.empty();
  }

  /** The place of a file among its disk's extents, from 1, if its name gives that; or 0. */
  public static int usualNumberOf(String extent) {
    Matcher name = USUAL_NAME.matcher(extent);
    return name.matches() && name.group("number") != null
        ? Integer.parseInt(name.group("number"))
        : 0;
  }

  public Optional<Extent> extentIn(String file) {
    return extents.stream().filter(extent -> extent.path().equals(file)).findFirst();
  }

  /** Whether its one file is a raw disk as it stands. */
  public boolean isRaw() {
    return extents.size() == 1 && extents.getFirst().isFlat() && extents.getFirst().skip() == 0;
  }

  public long virtualSize() {
    return extents.stream().mapToLong(Extent::length).sum();
  }

  public Failure lacks(Extent extent) {
    return Failure.unsupported(path + " needs " + extent.path() + ", which is not in the archive");
  }
}
