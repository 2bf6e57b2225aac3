package io.decant.agent;

import static io.decant.agent.MountedPool.EXT4;
import static io.decant.agent.MountedPool.XFS;
import static io.decant.agent.MountedPool.image;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.AgentCommand.Clone;
import io.decant.protocol.AgentCommand.Delete;
import io.decant.protocol.AgentCommand.Expand;
import io.decant.protocol.AgentCommand.Prepare;
import io.decant.protocol.AgentCommand.Publish;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What images take from their pool, and that nothing gives it back. */
class ReservationSystemTest {
  @Test
  void aPoolWithoutInodesSaysSo(@TempDir Path folder) throws Exception {
    try (var full = new MountedPool(folder, EXT4 + " -N 128")) {
      Store store = full.start();
      store.usage();
      full.run("n=0; while touch pools/default/$((n += 1)) 2>/dev/null; do :; done");

      assertThatThrownBy(() -> store.execute(new Prepare(image("a", 16, ""), 1)))
          .isInstanceOf(Refusal.class)
          .hasMessage("Pool default has no inodes left.");
    }
  }

  /** A Block volume of $2 MiB, as releases before reservation left it. */
  private static final String SPARSE_VOLUME =
      """
      mkdir -p $volumes/$1; cd $volumes/$1; echo 1 >../../layout; echo kept >image; truncate -s $2M image
      echo '{"pool":"default","name":"'$1'","plugin":"image","bytes":'$(($2 << 20))',"fsType":"","tags":{}}' >volume.json
      """;

  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(strings = {EXT4, XFS})
  void aGrownDeviceCanBeFilledInAFullPoolWhateverItDiscarded(String mkfs) throws Exception {
    try (var pool = new MountedPool(temp, mkfs)) {
      pool.publish(image("a", 32, ""), 1);
      pool.start().execute(new Expand(image("a", 64, ""), 1));
      pool.run("blkdiscard links/a || true; fallocate -p -l 64M links/a || true");
      pool.fill();

      String write =
          """
          head -c 64M /dev/urandom >data; dd if=data of=links/a bs=1M oflag=direct status=none
          cmp data $volumes/a/image; echo same
          """;
      assertThat(pool.run(write)).isEqualTo("same");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ext4", "xfs"})
  void neitherMkfsNorFstrimGivesSpaceBack(String fsType) throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(image("a", 300, fsType), 1);
      pool.run("mount links/a mnt; fstrim mnt || true");
      assertThat(pool.allocatedMib("a")).isEqualTo(image("a", 300, fsType).poolBytes() >> 20);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {EXT4, XFS})
  void reservedSpaceIsCountedOnce(String mkfs) throws Exception {
    try (var pool = new MountedPool(temp, mkfs)) {
      long free = pool.freeMib();
      pool.publish(image("a", 416, "ext4"), 1);
      assertThat(pool.start().usage().getFirst().room(1) >> 20).isBetween(free - 497, free - 494);

      pool.publish(image("b", free - 510, ""), 1);
      assertThat(pool.allocatedMib("b")).isEqualTo(free - 510);
    }
  }

  @Test
  void aReflinkCloneSharesItsDataAndReservesTheRest() throws Exception {
    try (var pool = new MountedPool(temp, XFS)) {
      pool.publish(image("a", 100, ""), 1);
      pool.run("head -c 60M /dev/urandom >links/a");
      long free = pool.freeMib();

      Store store = pool.start();
      store.execute(new Clone(image("b", 200, ""), "a", 1));
      store.execute(new Publish(image("b", 200, "")));

      assertThat(free - pool.freeMib()).isBetween(139L, 142L);
      assertThat(pool.run("cmp -n 100M links/a links/b; echo same")).isEqualTo("same");
    }
  }

  @Test
  void aCopyWritesOnlyTheSourcesData() throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(image("a", 400, ""), 1);
      pool.run(
          "for at in 0 200 399; do dd if=/dev/urandom of=links/a bs=1M seek=$at count=1; done");

      Store store = pool.start();
      store.execute(new Clone(image("b", 400, ""), "a", 1));
      store.execute(new Publish(image("b", 400, "")));

      assertThat(pool.run("cmp links/a links/b; echo same")).isEqualTo("same");
      assertThat(pool.allocatedMib("b")).isEqualTo(400);
      assertThat(Long.valueOf(pool.run("sync -f $volumes; du -m disk | cut -f1"))).isLessThan(150);
    }
  }

  @Test
  void withOvercommitAnImageStaysSparseEvenOnAReservedOnesDevice() throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(image("reserved", 8, ""), 1);
      pool.start().execute(new Delete(image("reserved", 8, "")));
      pool.publish(image("a", 100, ""), 2);
      pool.start().execute(new Expand(image("a", 200, ""), 2));
      pool.start();
      pool.run("head -c 8M /dev/urandom >links/a; blkdiscard links/a");
      assertThat(pool.allocatedMib("a")).isZero();

      pool.start().execute(new Expand(image("a", 300, ""), 1));
      pool.run("blkdiscard links/a || true");
      assertThat(pool.allocatedMib("a")).isEqualTo(300);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {EXT4, XFS})
  void anOlderImageIsAttachedAtOnceAndReservedWhenItFits(String mkfs) throws Exception {
    try (var pool = new MountedPool(temp, mkfs)) {
      pool.run(SPARSE_VOLUME, "old", "600");
      pool.run("fallocate -l 500M pools/default/filler");
      Store store = pool.start();
      assertThat(pool.run("head -c4 links/old")).isEqualTo("kept");
      assertThat(pool.allocatedMib("old")).isZero();

      pool.run("truncate -s0 pools/default/filler; sync -f $volumes");
      store.restore();

      assertThat(pool.run("head -c4 links/old")).isEqualTo("kept");
      assertThat(pool.allocatedMib("old")).isEqualTo(600);
    }
  }

  @Test
  void olderImagesInAnOvercommittedPoolStaySparse() throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.run(SPARSE_VOLUME, "a", "600");
      pool.run(SPARSE_VOLUME, "b", "600");

      pool.start();

      assertThat(pool.run("head -qc4 links/a links/b")).isEqualTo("keptkept");
      assertThat(pool.allocatedMib("a") + pool.allocatedMib("b")).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ext4, 16",
    "ext4, 106",
    "ext4, 128",
    "ext4, 890",
    "ext4, 1900",
    "ext4, 16000",
    "ext4, 128000",
    "xfs, 300",
    "xfs, 16000",
    "xfs, 1000000"
  })
  void aFilesystemHasRoomForItsWholeSizeAndLittleMore(String fsType, long mib) throws Exception {
    try (var pool = new MountedPool(temp, XFS)) {
      Path folder = Files.createDirectory(temp.resolve("volume"));
      var medium = new ImageMedium(new LoopDevices(temp.resolve("links")));
      medium.setSparse(folder, true);
      medium.create(folder, image("a", mib, fsType));
      assertThat(
              Long.valueOf(
                  pool.run("mount -r volume/image mnt; df -BM --output=avail mnt | tr -dc 0-9")))
          .isBetween(mib, mib + Math.min(mib / 3, 128 + mib / 32));
    }
  }
}
