package io.decant.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Host;
import io.decant.protocol.AgentCommand.Clone;
import io.decant.protocol.AgentCommand.Delete;
import io.decant.protocol.AgentCommand.Prepare;
import io.decant.protocol.AgentCommand.Publish;
import io.decant.protocol.AgentCommand.Snapshot;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The pool that has reflinks on any filesystem, here on an ext4 of 1 GiB. Needs root. */
class ReflinkPoolSystemTest {
  private static final VolumeSpec VOLUME = spec("a");

  @TempDir Path temp;

  @AfterEach
  void release() throws IOException {
    String devices =
        run(
            "! mountpoint -q $pool/filesystem || umount --lazy $pool/filesystem; find links -type l -exec readlink {} +; losetup -nO NAME -j $pool/filesystem.img");
    for (String device : devices.lines().toList()) {
      new LoopDevice(Path.of(device)).detach();
    }
    run("rm -rf links; umount --lazy pools");
  }

  /** What a kill after each step of making the pool leaves. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "echo >filesystem.new; touch filesystem.test",
        "truncate -s 900M filesystem.new; mkfs.xfs -q filesystem.new",
        "truncate -s 400M filesystem.img; mkfs.xfs -q filesystem.img; echo -n >layout.new",
        "truncate -s 400M filesystem.img; mkfs.xfs -q filesystem.img; echo 2 >layout; mkdir filesystem"
      })
  void itIsMadeWhateverACrashLeft(String crash) throws Exception {
    onFilesystem(MountedPool.EXT4);
    run("cd $pool; " + crash);

    publish(start(), VOLUME);
    start().execute(new Snapshot(spec("snapshot-1"), "a", 1, true));

    assertThat(run("cat $pool/layout; ls $pool").lines())
        .containsExactly("2", "filesystem", "filesystem.img", "layout");
    assertThat(temp.resolve("pools/reflink/filesystem").toFile().getTotalSpace())
        .isGreaterThan(800 << 20);
  }

  @Test
  void aFilesystemThatHasReflinksIsUsedAsItIs() throws Exception {
    onFilesystem(MountedPool.XFS);

    publish(start(), VOLUME);

    assertThat(run("ls $pool").lines()).containsExactly("incoming", "layout", "volumes");
  }

  @Test
  void aVolumeIsReservedOnTheDiskBelowAndGivesItBack() throws Exception {
    onFilesystem(MountedPool.EXT4);
    Store store = start();
    long free = freeMib();
    publish(store, VOLUME);
    assertThat(free - freeMib()).isBetween(200L, 210L);

    // Only the few blocks for XFS's own records stay free.
    run("fallocate -l $1M pools/filler", String.valueOf(freeMib() - 4));
    run(
        "head -c 200M /dev/urandom >data; dd if=data of=links/a bs=1M oflag=direct conv=fsync 2>&1; cmp data links/a");
    assertThatThrownBy(() -> store.execute(new Prepare(spec("b"), 1)))
        .hasMessageContaining("MiB are free");

    run("rm pools/filler");
    store.execute(new Delete(VOLUME));
    Await.until(
        "the space",
        () -> run("sync -f $pool/filesystem; sync -f pools").isEmpty() && free - freeMib() < 10);
  }

  @Test
  void itOpensAgainAfterTheAgentsMountsAreGoneAndAfterAReboot() throws Exception {
    onFilesystem(MountedPool.EXT4);
    publish(start(), VOLUME);
    run("head -c 8M /dev/urandom | tee data >links/a; umount --lazy $pool/filesystem");

    start().execute(new Snapshot(spec("snapshot-1"), "a", 1, true));
    assertThat(run("losetup -j $pool/filesystem.img | wc -l")).isEqualTo("1");
    run(
        "losetup -d $(readlink links/a); rm links/a; umount --lazy $pool/filesystem; losetup -d $(losetup -nO NAME -j $pool/filesystem.img)");
    Await.until("the devices to go", () -> run("losetup -j $pool/filesystem.img").isEmpty());
    Store store = start();
    store.execute(new Clone(spec("b"), "snapshot-1", 1));
    store.execute(new Publish(spec("b")));

    assertThat(run("cmp -n 8M data links/a; cmp links/a links/b; echo same")).isEqualTo("same");
  }

  private static VolumeSpec spec(String name) {
    return new VolumeSpec("reflink", name, "image", 200 << 20, "", Map.of());
  }

  private void onFilesystem(String mkfs) {
    run("truncate -s 1G disk; $1 disk; mkdir pools; mount disk pools; mkdir $pool", mkfs);
  }

  private Store start() throws IOException {
    var devices = new LoopDevices(temp.resolve("links"));
    var store =
        new Store(
            new Pools(temp.resolve("pools"), devices), Map.of("image", new ImageMedium(devices)));
    store.restore();
    return store;
  }

  private static void publish(Store store, VolumeSpec spec) throws IOException, Refusal {
    store.execute(new Prepare(spec, 1));
    store.execute(new Publish(spec));
  }

  private long freeMib() {
    return temp.resolve("pools").toFile().getUsableSpace() >> 20;
  }

  private String run(String script, String... arguments) {
    return Host.run(temp, "pool=$PWD/pools/reflink\n" + script, arguments);
  }
}
