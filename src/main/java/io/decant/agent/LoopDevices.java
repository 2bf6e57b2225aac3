package io.decant.agent;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;

/**
 * Loop devices, and the links by which PersistentVolumes name them. Device numbers are reused, so a
 * link is made only after its device is attached, and is removed before the number is given up or
 * given out.
 */
final class LoopDevices {
  private static final String DELETED = " (deleted)";

  /**
   * A node that is itself a container, as in kind, has a copy of /dev in which no new device
   * appears. The kubelet needs a free device as well, for each Block volume.
   */
  private static final String MAKE_NODES =
      """
      ! grep ' /dev ' /proc/self/mounts | tail -1 | grep -q ' devtmpfs ' || exit 0
      step=$(($(cat /sys/module/loop/parameters/max_part) + 1))
      for number in $(seq 0 $(($(ls -d /sys/block/loop* | wc -l) * 2 + 8))); do
        [ -e /dev/loop$number ] || mknod -m 660 /dev/loop$number b 7 $((number * step))
      done
      """;

  interface DeviceAction {
    void run(Path device) throws IOException;
  }

  private final Path links;

  LoopDevices(Path links) throws IOException {
    this.links = Files.createDirectories(links);
    removeStaleLinks();
  }

  /** Returns the image's device, which it attaches and links if need be. */
  synchronized LoopDevice attach(String volume, Path image) throws IOException {
    Optional<LoopDevice> linked = linked(volume);
    if (linked.isPresent()) {
      linked.get().setReadOnly(false);
      return linked.get();
    }
    LoopDevice device = attachUnlinked(image);
    // In one step: the kubelet formats a volume whose path led nowhere a moment before.
    Path draft = Files.createSymbolicLink(links.resolve(volume + ".new"), device.path());
    Files.move(draft, links.resolve(volume), StandardCopyOption.ATOMIC_MOVE);
    return device;
  }

  /** The device that a volume's link names, if that still holds its image. */
  synchronized Optional<LoopDevice> linked(String volume) throws IOException {
    Path link = links.resolve(volume);
    return backingFile(link).endsWith(imageOf(volume))
        ? Optional.of(new LoopDevice(Files.readSymbolicLink(link)))
        : Optional.empty();
  }

  synchronized LoopDevice attachUnlinked(Path file) throws IOException {
    removeStaleLinks();
    Optional<LoopDevice> attached = find(file);
    LoopDevice device = attached.isPresent() ? attached.get() : attachToFreeDevice(file);
    device.setReadOnly(false);
    return device;
  }

  /** Runs the action while the device can be neither replaced nor given to another volume. */
  synchronized void use(String volume, Path image, DeviceAction action) throws IOException {
    action.run(attach(volume, image).path());
  }

  /**
   * Puts another file in the place of an image that is not mounted. A crash may leave the link on
   * the former device, so that is made read-only first: no write can go to a file that is gone.
   */
  synchronized void replace(String volume, Path image, Path replacement) throws IOException {
    attach(volume, image).setReadOnly(true);
    try {
      Files.move(replacement, image, StandardCopyOption.ATOMIC_MOVE);
      DurableFiles.sync(image.resolveSibling("."));
    } finally {
      attach(volume, image);
    }
  }

  /** Releases the devices of a volume's former images. Its link must have left them. */
  synchronized void detachReplaced(String volume) throws IOException {
    for (Path entry : DurableFiles.list(Path.of("/sys/block"))) {
      var device = new LoopDevice(Path.of("/dev").resolve(entry.getFileName()));
      if (device.backingFile().endsWith(imageOf(volume) + DELETED)) {
        device.detach();
      }
    }
  }

  /** A device that is still open is released by the kernel when it is closed. */
  synchronized void detach(String volume, Path image) throws IOException {
    Files.deleteIfExists(links.resolve(volume));
    detachReplaced(volume);
    Optional<LoopDevice> device = find(image);
    if (device.isPresent()) {
      device.get().detach();
    }
  }

  /** By inode, which holds across restarts of the agent's container. */
  Optional<LoopDevice> find(Path image) throws IOException {
    if (!Files.isRegularFile(image, LinkOption.NOFOLLOW_LINKS)) {
      return Optional.empty();
    }
    return Programs.run("losetup", "-nO", "NAME", "--associated", image.toString())
        .lines()
        .findFirst()
        .map(name -> new LoopDevice(Path.of(name.strip())));
  }

  private static LoopDevice attachToFreeDevice(Path image) throws IOException {
    Programs.run("sh", "-ec", MAKE_NODES);
    String device = Programs.run("losetup", "--find", "--show", image.toString());
    if (!new LoopDevice(Path.of(device)).discards()) {
      // Its last user may have turned them off.
      new LoopDevice(Path.of(device)).detach();
      device = Programs.run("losetup", "--find", "--show", image.toString());
    }
    try {
      // Through the page cache, data is cached twice and holes are read three times slower.
      Programs.run("losetup", "--direct-io=on", device);
    } catch (InterruptedIOException cancelled) {
      throw cancelled;
    } catch (IOException unsupported) {
      // The pool's filesystem cannot do it, and the device works without.
    }
    return new LoopDevice(Path.of(device));
  }

  /** For devices that someone else detached. */
  private void removeStaleLinks() throws IOException {
    for (Path link : DurableFiles.list(links)) {
      if (!backingFile(link)
          .replace(DELETED, "")
          .endsWith(imageOf(link.getFileName().toString()))) {
        Files.delete(link);
      }
    }
  }

  private static String imageOf(String volume) {
    return "/" + volume + "/image";
  }

  private static String backingFile(Path link) {
    try {
      return new LoopDevice(Files.readSymbolicLink(link)).backingFile();
    } catch (IOException noLink) {
      return "";
    }
  }
}
