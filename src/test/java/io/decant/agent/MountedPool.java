package io.decant.agent;

import io.decant.e2e.support.Host;
import io.decant.protocol.AgentCommand.Prepare;
import io.decant.protocol.AgentCommand.Publish;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A pool of 1 GiB on a filesystem of its own, with real loop devices. Needs root. */
final class MountedPool implements AutoCloseable {
  static final String EXT4 = "mkfs.ext4 -q -m0";
  static final String XFS = "mkfs.xfs -q -m reflink=1";

  private final Path root;

  MountedPool(Path root, String mkfs) {
    this.root = root;
    run("truncate -s 1G disk; $1 disk; mkdir -p mnt pools/default; mount disk pools/default", mkfs);
  }

  static VolumeSpec image(String name, long mib, String fsType) {
    return new VolumeSpec("default", name, "image", mib << 20, fsType, Map.of());
  }

  /** An agent that has just started. */
  Store start() throws IOException {
    return start(medium -> medium);
  }

  Store start(UnaryOperator<Medium> wrap) throws IOException {
    var devices = new LoopDevices(root.resolve("links"));
    var images = new ImageMedium(devices);
    var store =
        new Store(
            new Pools(root.resolve("pools"), devices),
            Map.of("directory", wrap.apply(new DirectoryMedium()), "image", wrap.apply(images)));
    store.restore();
    return store;
  }

  VolumeMounts mounts() throws IOException {
    var devices = new LoopDevices(root.resolve("links"));
    return new VolumeMounts(new Pools(root.resolve("pools"), devices), devices);
  }

  void publish(VolumeSpec spec, double overcommit) throws IOException, Refusal {
    Store store = start();
    store.execute(new Prepare(spec, overcommit));
    store.execute(new Publish(spec));
  }

  /** The script finds {@code links}, {@code $volumes} and the mount point {@code mnt}. */
  String run(String script, String... arguments) {
    return Host.run(root, "volumes=$PWD/pools/default/volumes\n" + script, arguments);
  }

  long allocatedMib(String volume) {
    return Long.parseLong(run("stat -c %b $volumes/$1/image", volume)) >> 11;
  }

  long freeMib() throws IOException {
    return Files.getFileStore(root.resolve("pools/default")).getUsableSpace() >> 20;
  }

  /** Takes all free space, as a directory volume can. */
  void fill() {
    run(
        """
        n=0; for size in 64M 1M 4k; do
          while fallocate -l $size pools/default/filler$((n += 1)) 2>/dev/null; do :; done
        done
        """);
  }

  @Override
  public void close() throws IOException {
    String devices =
        run(
            """
            ! mountpoint -q mnt || umount mnt
            losetup -nO NAME,BACK-FILE | awk -v pool=$volumes/ 'index($2, pool) { print $1 }'
            """);
    for (String device : devices.lines().toList()) {
      new LoopDevice(Path.of(device)).detach();
    }
    run("rm -rf links; umount --lazy pools/default");
  }
}
