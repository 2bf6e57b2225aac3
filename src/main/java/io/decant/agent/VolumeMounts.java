package io.decant.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.decant.agent.csi.NodeVolumes;
import io.decant.agent.csi.wire.Csi;
import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Mounts images where the kubelet asks. The kernel's mounts are all the state there is. */
final class VolumeMounts implements NodeVolumes {
  private record Image(VolumeSpec spec, Path file) {
    boolean block() {
      return spec.fsType().isEmpty();
    }
  }

  private final Pools pools;
  private final LoopDevices devices;

  VolumeMounts(Pools pools, LoopDevices devices) {
    this.pools = pools;
    this.devices = devices;
  }

  @Override
  public void publish(Csi.PublishRequest request) throws IOException, StatusException {
    Image image = find(request.getVolumeId());
    if (image.block() != request.getVolumeCapability().hasBlock()) {
      throw Status.INVALID_ARGUMENT
          .withDescription("The volume's mode is " + (image.block() ? "Block." : "Filesystem."))
          .asException();
    }
    Path target = Path.of(request.getTargetPath());
    devices.use(
        image.spec().name(),
        image.file(),
        device -> {
          if (!shows(target, image, device)) {
            mount(
                image,
                device,
                target,
                request.getVolumeCapability().getMount().getMountFlagsList());
          }
        });
    // For a device, the container's runtime is what denies writes.
    if (request.getReadonly() && !image.block() && Files.isWritable(target)) {
      // A change of flags does not reach the node's own mounts, but a new mount with them does.
      String script = "mount -n -o remount,bind,ro \"$1\"; mount -n --bind \"$1\" \"$1\"";
      Programs.run("sh", "-ec", script, "sh", target.toString());
    }
  }

  private void mount(Image image, Path device, Path target, List<String> options)
      throws IOException {
    unpublish(target);
    Optional<Filesystem> filesystem = Filesystem.of(image.spec());
    if (filesystem.isPresent()) {
      filesystem.get().mount(device, Files.createDirectories(target), options);
    } else {
      Programs.run("mount", "-n", "--bind", device.toString(), Files.createFile(target).toString());
    }
  }

  @Override
  public void unpublish(Path target) throws IOException {
    while (NativeFile.unmount(target)) {
      // A read-only volume has two mounts.
    }
    Files.deleteIfExists(target);
  }

  @Override
  public Csi.VolumeStats stats(String handle, Path target) throws IOException, StatusException {
    Image image = find(handle);
    Optional<LoopDevice> device = devices.linked(image.spec().name());
    if (device.isEmpty() || !shows(target, image, device.get().path())) {
      throw Status.NOT_FOUND.withDescription("The volume is not at " + target + ".").asException();
    }
    var stats = Csi.VolumeStats.newBuilder();
    var bytes = Csi.VolumeStats.Usage.newBuilder().setUnit(Csi.VolumeStats.Unit.BYTES);
    if (image.block()) {
      return stats.addUsage(bytes.setTotal(Files.size(image.file()))).build();
    }
    File mounted = target.toFile();
    String[] inodes = Programs.run("stat", "-f", "-c%c %d", target.toString()).split(" ", 2);
    long allInodes = Long.parseLong(inodes[0]);
    long freeInodes = Long.parseLong(inodes[1]);
    return stats
        .addUsage(
            bytes
                .setTotal(mounted.getTotalSpace())
                .setAvailable(mounted.getUsableSpace())
                .setUsed(mounted.getTotalSpace() - mounted.getFreeSpace()))
        .addUsage(
            Csi.VolumeStats.Usage.newBuilder()
                .setUnit(Csi.VolumeStats.Unit.INODES)
                .setTotal(allInodes)
                .setAvailable(freeInodes)
                .setUsed(allInodes - freeInodes))
        .build();
  }

  private static boolean shows(Path target, Image image, Path device) throws IOException {
    return Files.exists(target, NOFOLLOW_LINKS)
        && Files.getAttribute(target, image.block() ? "unix:rdev" : "unix:dev", NOFOLLOW_LINKS)
            .equals(Files.getAttribute(device, "unix:rdev"));
  }

  private Image find(String handle) throws IOException, StatusException {
    String[] poolAndName = handle.split("/", 2);
    try {
      Pool pool = pools.get(poolAndName[0]);
      Stored stored =
          pool.find(poolAndName[poolAndName.length - 1])
              .filter(found -> found.state().wasMountable())
              .filter(found -> found.spec().plugin().equals(CsiDriver.PLUGIN))
              .orElseThrow(
                  () -> new Refusal(Result.ABSENT, "This node has no volume " + handle + "."));
      return new Image(stored.spec(), ImageMedium.existingImage(pool.folder(stored)));
    } catch (Refusal absent) {
      throw Status.NOT_FOUND.withDescription(absent.reason()).asException();
    }
  }
}
