package io.decant.agent;

import static io.decant.agent.MountedPool.EXT4;
import static io.decant.agent.MountedPool.image;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.agent.csi.wire.Csi;
import io.decant.protocol.AgentCommand;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** CSI's node operations, from each state that a killed agent can leave. */
class VolumeMountsSystemTest {
  private static final String MOUNTED = "mkdir target; mount links/a target; ";

  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "mkdir target",
        MOUNTED,
        MOUNTED + "mount -o remount,bind,ro target; mount --bind target target"
      })
  void aReadOnlyMountIsFinishedAndRemoved(String crash) throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(image("a", 16, "ext4"), 1);
      pool.run("mount links/a mnt; echo kept >mnt/file; " + crash);
      try {
        for (int repeat = 0; repeat < 2; repeat++) {
          pool.mounts().publish(request("default/a", false).setReadonly(true).build());
        }
        assertThat(pool.run("cat target/file; touch target/new 2>&1 || true"))
            .contains("kept", "Read-only");
        assertThat(pool.run("touch mnt/new; findmnt -n target | wc -l")).isEqualTo("2");
      } finally {
        pool.mounts().unpublish(target());
      }
      pool.mounts().unpublish(target());
      assertThat(target()).doesNotExist();
      assertThat(temp.resolve("mnt/file")).hasContent("kept");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "touch target",
        "touch target; mount --bind links/a target",
        "touch target; mount --bind links/b target"
      })
  void aDeviceIsPublishedOnceAndIsTheRightOne(String crash) throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(image("a", 16, ""), 1);
      pool.publish(image("b", 16, ""), 1);
      pool.run("echo mine >links/a; " + crash);
      try {
        pool.mounts().publish(request("default/a", true).build());
        assertThat(pool.run("head -1 target; findmnt -n target | wc -l").lines())
            .containsExactly("mine", "1");
        assertThatThrownBy(() -> pool.mounts().stats("default/b", target()))
            .hasMessageContaining("NOT_FOUND");
      } finally {
        pool.mounts().unpublish(target());
      }
      assertThat(target()).doesNotExist();
    }
  }

  @Test
  void onlyAPublishedVolumeIsMountedAndOnlyInItsOwnMode() throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(image("a", 16, ""), 1);
      pool.run("mkfs.ext4 -q links/a");
      pool.start().execute(new AgentCommand.Prepare(image("b", 16, ""), 1));
      pool.start().execute(new AgentCommand.Snapshot(image("snapshot-1", 16, ""), "a", 1, false));

      assertThatThrownBy(() -> pool.mounts().publish(request("default/a", false).build()))
          .hasMessageContaining("mode is Block");
      for (String handle : List.of("default/b", "default/snapshot-1", "../default/a", "a")) {
        assertThatThrownBy(() -> pool.mounts().publish(request(handle, true).build()))
            .hasMessageContaining("NOT_FOUND");
      }
      assertThat(target()).doesNotExist();
    }
  }

  private Path target() {
    return temp.resolve("target");
  }

  private Csi.PublishRequest.Builder request(String handle, boolean block) {
    var capability = Csi.VolumeCapability.newBuilder();
    return Csi.PublishRequest.newBuilder()
        .setVolumeId(handle)
        .setTargetPath(target().toString())
        .setVolumeCapability(
            block
                ? capability.setBlock(Csi.Empty.getDefaultInstance())
                : capability.setMount(Csi.VolumeCapability.Mount.getDefaultInstance()));
  }
}
