package io.decant.agent;

import static io.decant.agent.MountedPool.EXT4;
import static io.decant.agent.MountedPool.XFS;
import static io.decant.agent.MountedPool.image;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.AgentCommand.Clone;
import io.decant.protocol.AgentCommand.Expand;
import io.decant.protocol.AgentCommand.Publish;
import io.decant.protocol.VolumeSpec;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Growing an ext4 image from each state that a crash can leave. */
class GrowthSystemTest {
  private static final VolumeSpec SMALL = image("a", 64, "ext4");
  private static final Expand GROW = new Expand(image("a", 400, "ext4"), 1);
  private static final String FILL =
      "mount links/a mnt; head -c 20M /dev/urandom | tee data >mnt/file; umount mnt";
  private static final String COPY =
      "cp $volumes/a/image{,.new}; truncate -s 400M $volumes/a/image.new; ";
  private static final String GROWN_COPY =
      COPY + "e2fsck -fp $volumes/a/image.new; resize2fs $volumes/a/image.new; ";
  private static final String RENAMED =
      GROWN_COPY + "blockdev --setro links/a; mv $volumes/a/image{.new,}; ";

  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        COPY + "truncate -s 1M $volumes/a/image.new",
        GROWN_COPY + "blockdev --setro links/a",
        RENAMED,
        RENAMED + "ln -sfn $(losetup -f --show $volumes/a/image) links/a",
        // A release that grew the image itself lengthened it first.
        "truncate -s 400M $volumes/a/image"
      })
  void aVolumeIsWholeAfterACrashAndThenGrows(String crash) throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(SMALL, 1);
      pool.run(FILL);
      pool.run(crash);

      Store store = pool.start();
      pool.run("mount -w links/a mnt; echo later | tee -a data >>mnt/file; umount mnt");
      store.execute(GROW);

      assertGrown(pool);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {EXT4, XFS})
  void aFinishedGrowthCanBeRepeatedUnderAPodInAFullPool(String mkfs) throws Exception {
    try (var pool = new MountedPool(temp, mkfs)) {
      pool.publish(SMALL, 1);
      pool.run(FILL);
      Store store = pool.start();
      store.execute(GROW);
      pool.run(
          "mount links/a mnt; fallocate -l $1M pools/default/filler", "" + (pool.freeMib() - 5));

      store.execute(GROW);

      pool.run("umount mnt");
      assertGrown(pool);
    }
  }

  @Test
  void aCloneOfAVolumeThatHasYetToGrowHasItsOwnSize() throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(SMALL, 1);
      pool.run(FILL + "; sed -i s/$((64 << 20))/$((400 << 20))/ $volumes/a/volume.json");

      Store store = pool.start();
      store.execute(new Clone(image("b", 400, "ext4"), "a", 1));
      store.execute(new Publish(image("b", 400, "ext4")));

      String use = "mount links/b mnt; cmp data mnt/file; fallocate -l 300M mnt/more; echo fits";
      assertThat(pool.run(use)).isEqualTo("fits");
    }
  }

  @Test
  void nothingMountsADeviceThatIsHeldExclusively() throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(SMALL, 1);
      Path link = temp.resolve("links/a");
      try (var _ = NativeFile.exclusive(link).orElseThrow()) {
        assertThatThrownBy(() -> pool.run("mount links/a mnt 2>&1")).hasMessageContaining("busy");
      }

      pool.run("mount links/a mnt");
      assertThat(NativeFile.exclusive(link)).isEmpty();
    }
  }

  private static void assertGrown(MountedPool pool) {
    String report =
        pool.run(
            """
            e2fsck -fn links/a >/dev/null; mount -w links/a mnt; cmp data mnt/file
            fallocate -l 300M mnt/more; ls $volumes/a; losetup -l | grep -c $volumes/a/
            """);
    assertThat(report.lines()).containsExactly("image", "volume.json", "1");
    assertThat(pool.allocatedMib("a")).isEqualTo(GROW.volume().poolBytes() >> 20);
  }
}
