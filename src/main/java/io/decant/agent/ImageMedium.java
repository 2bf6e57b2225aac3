package io.decant.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** A volume that is the sparse file {@code image}, behind a loop device. */
final class ImageMedium implements Medium {
  private final LoopDevices devices;

  ImageMedium(LoopDevices devices) {
    this.devices = devices;
  }

  @Override
  public void create(Path folder, VolumeSpec spec) throws IOException {
    Path image = Files.createFile(image(folder));
    lengthen(image, spec.bytes());
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    if (filesystem.isPresent()) {
      filesystem.get().format(image);
    }
    Disk.sync(image);
  }

  @Override
  public void copy(Path sourceFolder, VolumeSpec source, Path folder, VolumeSpec spec)
      throws IOException {
    Path original = existingImage(sourceFolder);
    Path image = image(folder);
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    // What the source's last writer left in memory must reach the file first.
    Optional<Path> device = devices.find(original);
    if (device.isPresent()) {
      if (filesystem.isPresent()) {
        filesystem.get().flush(device.get());
      }
      Disk.sync(device.get());
    }
    Programs.run("cp", "--reflink=auto", "--", original.toString(), image.toString());
    lengthen(image, spec.bytes());
    if (filesystem.isPresent() && spec.bytes() > source.bytes()) {
      filesystem.get().grow(image);
    }
    Disk.sync(image);
  }

  @Override
  public void grow(Path folder, VolumeSpec spec) throws IOException {
    Path image = existingImage(folder);
    lengthen(image, spec.bytes());
    Disk.sync(image);
    Path device = devices.attach(spec.name(), image);
    Programs.run("losetup", "--set-capacity", device.toString());
    Optional<Filesystem> filesystem = Filesystem.of(spec);
    if (filesystem.isPresent()) {
      filesystem.get().grow(device);
    }
  }

  @Override
  public void attach(Path folder, VolumeSpec spec) throws IOException {
    devices.attach(spec.name(), existingImage(folder));
  }

  @Override
  public void detach(Path folder, VolumeSpec spec) throws IOException {
    devices.detach(spec.name(), image(folder));
  }

  private static Path image(Path folder) {
    return folder.resolve("image");
  }

  private static Path existingImage(Path folder) throws IOException {
    if (!Files.isRegularFile(image(folder), NOFOLLOW_LINKS)) {
      throw new IOException(image(folder) + " is not a regular file.");
    }
    return image(folder);
  }

  private static void lengthen(Path image, long bytes) throws IOException {
    try (var file = new RandomAccessFile(image.toFile(), "rw")) {
      file.setLength(Math.max(bytes, file.length()));
    }
  }
}
