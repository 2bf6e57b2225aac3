package io.decant.worker.unwrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.worker.format.Formats;
import io.decant.worker.format.SplitVmdk;
import io.decant.worker.format.VmdkDescriptor;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Peeked;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files of the one disk in an archive. That there is no second disk is certain only once
 * the search is finished.
 */
final class DiskSearch implements SplitVmdk.Archive, Closeable {
  /** What travels with disks and may pass for one: firmware, a VM's memory and state, old logs. */
  private static final Pattern COMPANION =
      Pattern.compile(
          "(?is)\\._.*|\\.DS_Store|.*-(ctk|digest(-flat)?)\\.vmdk"
              + "|.*\\.(nvram|fd|vmem|vmss|vmsn|vswp|lck|scoreboard|sav|vmrs|vmgs|vsv|permall)"
              + "|.*\\.(h?log|txt|md)(\\.\\d+)?(\\.(gz|xz|zst|bz2))?");

  private static final int NAMES_SHOWN = 10;
  private static final int MAX_TEXT_BYTES = Memory.MIB;
  private static final int MAX_DESCRIPTORS = 64;

  private final Archive archive;
  private final OvaManifest manifest;
  private final Journal journal;
  private final @Nullable String wanted;
  private final List<VmdkDescriptor> descriptors = new ArrayList<>();
  private final List<String> passed = new ArrayList<>();
  private final Map<String, Long> sizes = new HashMap<>();
  private final String firstPath;
  private Archive.Member current;
  private boolean ended;

  /** {@code wanted} is a path or a file name; without it, the content decides. */
  DiskSearch(Archive archive, @Nullable String wanted, OvaManifest manifest, Journal journal)
      throws IOException {
    this.archive = new JoinedChunks(archive, manifest);
    this.manifest = manifest;
    this.journal = journal;
    this.wanted = wanted == null ? null : plain(wanted.strip());
    Archive.Member first = nextCandidate();
    if (first == null) {
      throw noDisk();
    }
    this.firstPath = first.name();
    this.current = watched(first);
  }

  /** Fails now as {@link #finish} would later, and returns all that the manifest says. */
  static OvaManifest survey(Archive archive, @Nullable String wanted, Journal journal)
      throws IOException {
    var manifest = new OvaManifest();
    try (var search = new DiskSearch(archive, wanted, manifest, journal)) {
      for (boolean more = true; more; ) {
        more = search.nextOfDisk() != null;
      }
    }
    return manifest.completed();
  }

  static String plain(String path) {
    return path.replaceFirst("^(\\.?/)+", "");
  }

  /** Whether a file is a disk, or wraps what may be one. */
  static boolean couldHoldDisk(String path, Peeked content) throws Failure {
    return !COMPANION.matcher(Names.baseName(path)).matches()
        && (Unwrapper.isWrapped(content) || Formats.couldBeDisk(content));
  }

  /** Whether the disk has to be put together from extents. */
  boolean isSplit() {
    return !isWanted(firstPath)
        && descriptor()
            .map(known -> !known.isRaw())
            .orElse(VmdkDescriptor.usualNumberOf(firstPath) > 0);
  }

  @Override
  public String path() {
    return current.name();
  }

  @Override
  public ByteSource content() {
    return current.content();
  }

  @Override
  public Optional<VmdkDescriptor> descriptor() {
    return descriptorOf(firstPath);
  }

  @Override
  public boolean next() throws IOException {
    if (!ended) {
      ByteSource content = current.content();
      content.drain();
      sizes.put(current.name(), content.seekable() ? content.size() : content.position());
      Archive.Member extent = nextOfDisk();
      ended = extent == null;
      current = extent == null ? current : watched(extent);
    }
    return !ended;
  }

  /** Looks at the rest of the archive, and checks the disk against all that describes it. */
  void finish() throws IOException {
    boolean wasRaw = !ended;
    boolean hasMore = next();
    Optional<VmdkDescriptor> descriptor =
        wasRaw && !isWanted(firstPath) ? descriptor() : Optional.empty();
    if (hasMore || descriptor.filter(known -> !known.isRaw()).isPresent()) {
      throw Failure.unsupported(
          firstPath
              + " is only a part of a VMDK, whose descriptor must come before it in the archive");
    }
    if (descriptor.isPresent()
        && !Objects.equals(sizes.get(firstPath), descriptor.get().virtualSize())) {
      throw Failure.corrupt(
          firstPath + " has not the size that " + descriptor.get().path() + " gives it");
    }
    for (var file : sizes.entrySet()) {
      manifest.verify(file.getKey(), file.getValue());
    }
  }

  private Archive.Member watched(Archive.Member file) throws Failure {
    return new Archive.Member(file.name(), manifest.watch(file.name(), file.content()));
  }

  /** The disk's next file. Fails at a file of another disk. */
  private Archive.@Nullable Member nextOfDisk() throws IOException {
    Archive.Member file = nextCandidate();
    if (file == null
        || (!file.name().equals(firstPath) && diskOf(file.name()).equals(diskOf(firstPath)))) {
      return file;
    }
    var disks = new ArrayList<>(List.of(diskOf(firstPath), diskOf(file.name())));
    while (disks.size() < NAMES_SHOWN && (file = nextCandidate()) != null) {
      if (!disks.contains(diskOf(file.name()))) {
        disks.add(diskOf(file.name()));
      }
    }
    throw Failure.severalDisks("the archive", disks);
  }

  /** The name that selects the disk which this file belongs to. */
  private String diskOf(String path) {
    return descriptorOf(path)
        .map(VmdkDescriptor::path)
        .or(() -> VmdkDescriptor.usualPathFor(path))
        .orElse(path);
  }

  private Optional<VmdkDescriptor> descriptorOf(String path) {
    return descriptors.stream().filter(each -> each.extentIn(path).isPresent()).findFirst();
  }

  private boolean isWanted(String path) {
    return path.equals(wanted) || Names.baseName(path).equals(wanted);
  }

  private Archive.@Nullable Member nextCandidate() throws IOException {
    for (Archive.Member each = archive.nextFile(); each != null; each = archive.nextFile()) {
      String path = plain(each.name());
      var content = new Peeked(each.content(), journal);
      if (OvaManifest.isPart(path) && !isWanted(path)) {
        manifest.absorb(path, text(path, content));
      } else if (VmdkDescriptor.starts(content.headText())) {
        addDescriptor(VmdkDescriptor.parse(path, text(path, content)));
      } else if (isCandidate(path, content)) {
        return new Archive.Member(path, content);
      }
      if (passed.size() < NAMES_SHOWN) {
        passed.add(path);
      }
    }
    return null;
  }

  private boolean isCandidate(String path, Peeked content) throws Failure {
    if (wanted != null) {
      return isWanted(path) || isWanted(diskOf(path));
    }
    boolean isExtent =
        !diskOf(path).equals(path) && !COMPANION.matcher(Names.baseName(path)).matches();
    return isExtent || couldHoldDisk(path, content);
  }

  /** Beside a snapshot, a base disk holds an old state: it is taken only if it is named. */
  private void addDescriptor(VmdkDescriptor descriptor) throws Failure {
    if (wanted == null
        ? COMPANION.matcher(Names.baseName(descriptor.path())).matches()
        : !isWanted(descriptor.path())) {
      return;
    }
    if (descriptor.hasParent()) {
      throw VmdkDescriptor.needsParent(descriptor.path() + " in the archive");
    }
    if (descriptors.size() == MAX_DESCRIPTORS) {
      throw Failure.overLimit("the archive has more than " + MAX_DESCRIPTORS + " VMDK descriptors");
    }
    descriptors.add(descriptor);
  }

  /** An OVF may be long, but lists its files first. */
  private String text(String path, ByteSource content) throws IOException {
    long size = content.size() == ByteSource.UNKNOWN ? MAX_TEXT_BYTES : content.size();
    ByteBuffer text = Memory.allocate((int) Math.min(size, MAX_TEXT_BYTES));
    journal.fill(text, content::fill);
    if (text.position() == MAX_TEXT_BYTES && !path.matches("(?is).*\\.ovf")) {
      throw Failure.overLimit(path + " in the archive is larger than 1 MiB");
    }
    return UTF_8.decode(text.flip()).toString();
  }

  private Failure noDisk() {
    for (VmdkDescriptor descriptor : descriptors) {
      if (!descriptor.extents().isEmpty()) {
        return descriptor.lacks(descriptor.extents().getFirst());
      }
    }
    return Failure.unsupported(
        "the archive holds no %s; its files are: %s"
            .formatted(
                wanted == null ? "disk image" : "file named " + wanted,
                passed.isEmpty() ? "none" : String.join(", ", passed)));
  }

  @Override
  public void close() throws IOException {
    archive.close();
  }
}
