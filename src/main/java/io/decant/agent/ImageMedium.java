package io.decant.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A volume that is the file {@code image}, behind a loop device. */
final class ImageMedium implements Medium {
  private static final String SPARSE_MARKER = "sparse";
  private static final String GROWING_COPY = "image.new";

  private final LoopDevices devices;
  private final Set<Path> reserved = ConcurrentHashMap.newKeySet();

  ImageMedium(LoopDevices devices) {
    this.devices = devices;
  }

  @Override
  public void create(Path folder, VolumeSpec spec) throws IOException {
    Path image = Files.createFile(image(folder));
    ImageFiles.lengthen(image, spec.poolBytes());
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    if (filesystem.isPresent()) {
      filesystem.get().format(image);
    }
    // Last, because mkfs punches holes.
    allocate(image, spec);
  }

  @Override
  public void copy(Path sourceFolder, VolumeSpec source, Path folder, VolumeSpec spec)
      throws IOException {
    ImageFiles.copy(existingImage(sourceFolder), image(folder));
    finishCopy(sourceFolder, folder, spec);
  }

  @Override
  public void finishCopy(Path sourceFolder, Path folder, VolumeSpec spec) throws IOException {
    Path image = image(folder);
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    ImageFiles.lengthen(image, spec.poolBytes());
    // The source's record is ahead of its file while it waits to grow.
    if (filesystem.isPresent() && spec.poolBytes() > Files.size(image(sourceFolder))) {
      filesystem.get().growCopy(image);
    }
    allocate(image, spec);
  }

  /** A reflink is what the disk would hold after a power cut, so nothing needs to be frozen. */
  @Override
  public boolean copyAtomically(Path sourceFolder, VolumeSpec source, Path folder)
      throws IOException {
    Path original = existingImage(sourceFolder);
    var _ = flush(original, source);
    if (!ImageFiles.reflink(original, image(folder))) {
      return false;
    }
    DurableFiles.sync(image(folder));
    return true;
  }

  @Override
  public String fingerprint(Path folder, VolumeSpec spec) throws IOException {
    Path image = existingImage(folder);
    Optional<LoopDevice> device = flush(image, spec);
    // A write changes the file's time as it begins, and this count as it ends.
    String written = device.isPresent() ? device.get().sectorsWritten() : "";
    return Files.getAttribute(image, "unix:ctime") + " " + written;
  }

  /** Mounting a filesystem writes to its image, so its files are looked at instead. */
  @Override
  public String contentFingerprint(Path folder, VolumeSpec spec) throws IOException {
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    return filesystem.isEmpty()
        ? fingerprint(folder, spec)
        : filesystem.get().fingerprint(devices.attach(spec.name(), existingImage(folder)).path());
  }

  /** Brings to the file what a writer left in memory, and returns the image's device. */
  private Optional<LoopDevice> flush(Path image, VolumeSpec spec) throws IOException {
    Optional<LoopDevice> device = devices.find(image);
    if (device.isPresent()) {
      Optional<Filesystem> filesystem = Filesystem.of(spec);
      if (filesystem.isPresent()) {
        filesystem.get().flush(device.get().path());
      }
      DurableFiles.sync(device.get().path());
    }
    return device;
  }

  @Override
  public void grow(Path folder, VolumeSpec spec) throws IOException {
    attach(folder, spec);
    devices.detachReplaced(spec.name());
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    if (filesystem.isEmpty() || filesystem.get().canGrowMounted()) {
      growInPlace(folder, spec);
    } else if (!isGrown(folder, spec)) {
      replaceWithGrownCopy(folder, spec, filesystem.get());
    }
  }

  private void growInPlace(Path folder, VolumeSpec spec) throws IOException {
    allocate(image(folder), spec);
    Path device = devices.attach(spec.name(), image(folder)).path();
    Programs.run("losetup", "--set-capacity", device.toString());
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    if (filesystem.isPresent()) {
      filesystem.get().growMounted(device);
    }
  }

  /** Growing a mounted filesystem to the size that it has needs no capability. */
  private boolean isGrown(Path folder, VolumeSpec spec) throws IOException {
    if (Files.size(image(folder)) < spec.poolBytes()) {
      return false;
    }
    try {
      growInPlace(folder, spec);
      return true;
    } catch (IOException onlyTheFileIsGrown) {
      return false;
    }
  }

  /** An unmounted ext4 grows without its journal, so the volume itself is never put through it. */
  private void replaceWithGrownCopy(Path folder, VolumeSpec spec, Filesystem filesystem)
      throws IOException {
    Path image = image(folder);
    Path copy = folder.resolve(GROWING_COPY);
    Path device = devices.attach(spec.name(), image).path();
    try (var _ = NativeFile.exclusive(device).orElseThrow(ImageMedium::inUse)) {
      // Checked first, so that a copy that cannot be finished does not fill the pool.
      long needed =
          spec.poolBytes()
              - (isSparse(image) ? ImageFiles.unallocated(image, spec.poolBytes()) : 0);
      if (needed > image.toFile().getUsableSpace()) {
        throw new PoolFullException(
            "the copy of " + (needed >> 20) + " MiB by which this node grows an ext4");
      }
      DurableFiles.sync(device);
      ImageFiles.copy(image, copy);
      ImageFiles.lengthen(copy, spec.poolBytes());
      filesystem.growCopy(copy);
      allocate(copy, spec);
      devices.replace(spec.name(), image, copy);
    } finally {
      Files.deleteIfExists(copy);
    }
    devices.detachReplaced(spec.name());
  }

  private static IOException inUse() {
    return new IOException(
        "The volume will grow once no pod uses it: growing a mounted ext4 needs CAP_SYS_RESOURCE,"
            + " which the node withholds from the agent.");
  }

  @Override
  public void attach(Path folder, VolumeSpec spec) throws IOException {
    devices.attach(spec.name(), existingImage(folder));
    // Left by a crash.
    Files.deleteIfExists(folder.resolve(GROWING_COPY));
  }

  @Override
  public void setSparse(Path folder, boolean sparse) throws IOException {
    if (sparse) {
      Files.write(folder.resolve(SPARSE_MARKER), new byte[0]);
    } else {
      Files.deleteIfExists(folder.resolve(SPARSE_MARKER));
    }
  }

  @Override
  public void reserve(Path folder, VolumeSpec spec, boolean overcommitted) throws IOException {
    Path image = existingImage(folder);
    LoopDevice device = devices.attach(spec.name(), image);
    if (isSparse(image) || (reserved.contains(folder) && !device.discards())) {
      return;
    }
    long bytes = Files.size(image);
    if (ImageFiles.unallocated(image, bytes) > 0) {
      // Older images have no marker, so only the pool shows that overcommit was chosen.
      if (overcommitted) {
        return;
      }
      ImageFiles.reserve(image, bytes);
    }
    device.refuseDiscards();
    // For what was discarded until now.
    ImageFiles.reserve(image, bytes);
    DurableFiles.sync(image);
    reserved.add(folder);
  }

  @Override
  public void detach(Path folder, VolumeSpec spec) throws IOException {
    reserved.remove(folder);
    devices.detach(spec.name(), image(folder));
  }

  /** Gives the file its space and then its length, durably. */
  private static void allocate(Path file, VolumeSpec spec) throws IOException {
    if (!isSparse(file)) {
      ImageFiles.reserve(file, spec.poolBytes());
    }
    ImageFiles.lengthen(file, spec.poolBytes());
    DurableFiles.sync(file);
  }

  private static boolean isSparse(Path image) {
    return Files.exists(image.resolveSibling(SPARSE_MARKER), NOFOLLOW_LINKS);
  }

  private static Path image(Path folder) {
    return folder.resolve("image");
  }

  static Path existingImage(Path folder) throws IOException {
    if (!Files.isRegularFile(image(folder), NOFOLLOW_LINKS)) {
      throw new IOException(image(folder) + " is not a regular file.");
    }
    return image(folder);
  }
}
