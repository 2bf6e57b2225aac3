package io.decant.agent;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Loop devices, and the links by which PersistentVolumes name them. Device numbers are reused, so a
 * link is made only after its device is attached, and is removed before the number is given up or
 * given out.
 */
final class LoopDevices {
  private final Path links;

  LoopDevices(Path links) throws IOException {
    this.links = Files.createDirectories(links);
    removeStaleLinks();
  }

  /** Returns the image's device, which it attaches and links if need be. */
  synchronized Path attach(String volume, Path image) throws IOException {
    Path link = links.resolve(volume);
    if (isCurrent(link)) {
      return Files.readSymbolicLink(link);
    }
    removeStaleLinks();
    Optional<Path> attached = find(image);
    Path device = attached.isPresent() ? attached.get() : attachToFreeDevice(image);
    Files.createSymbolicLink(link, device);
    return device;
  }

  /** A device that is still open is released by the kernel when it is closed. */
  synchronized void detach(String volume, Path image) throws IOException {
    Files.deleteIfExists(links.resolve(volume));
    Optional<Path> device = find(image);
    if (device.isPresent()) {
      Programs.run("losetup", "--detach", device.get().toString());
    }
  }

  /** By inode, which holds across restarts of the agent's container. */
  Optional<Path> find(Path image) throws IOException {
    if (!Files.isRegularFile(image, LinkOption.NOFOLLOW_LINKS)) {
      return Optional.empty();
    }
    return Programs.run("losetup", "-nO", "NAME", "--associated", image.toString())
        .lines()
        .findFirst()
        .map(name -> Path.of(name.strip()));
  }

  private static Path attachToFreeDevice(Path image) throws IOException {
    String device = Programs.run("losetup", "--find", "--show", image.toString());
    try {
      // Through the page cache, data is cached twice and holes are read three times slower.
      Programs.run("losetup", "--direct-io=on", device);
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException unsupported) {
      // The pool's filesystem cannot do it, and the device works without.
    }
    return Path.of(device);
  }

  /** For devices that someone else detached. */
  private void removeStaleLinks() throws IOException {
    for (Path link : Disk.list(links)) {
      if (!isCurrent(link)) {
        Files.delete(link);
      }
    }
  }

  private static boolean isCurrent(Path link) {
    try {
      Path device = Files.readSymbolicLink(link).getFileName();
      String backing = Files.readString(Path.of("/sys/block/" + device + "/loop/backing_file"));
      return backing.strip().endsWith("/" + link.getFileName() + "/image");
    } catch (IOException noLinkOrNotAttached) {
      return false;
    }
  }
}
