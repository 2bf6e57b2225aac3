package io.decant.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.AgentCommand.Delete;
import io.decant.protocol.AgentCommand.Prepare;
import io.decant.protocol.VolumeSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A pool whose disk is missing from its folder, as after a failed mount. Needs root. */
class UnmountedPoolSystemTest {
  private static final VolumeSpec OLD = directory("old");
  private static final VolumeSpec NEW = directory("new");

  @TempDir Path temp;

  @Test
  void itIsRefusedUntilItsDiskIsBackOrGivenUp() throws Exception {
    try (var pool = new MountedPool(temp, MountedPool.EXT4)) {
      pool.publish(OLD, 1);
      Store running = pool.start();
      pool.run("umount pools/default");
      try {
        for (Store store : List.of(running, pool.start())) {
          for (var command : List.of(new Prepare(NEW, 1), new Delete(OLD))) {
            assertThatThrownBy(() -> store.execute(command))
                .hasMessageContainingAll("is not mounted", "pools/default.mounted");
          }
        }
        assertThat(pool.run("ls pools/default")).isEmpty();

        pool.run("rm pools/default.mounted");
        pool.publish(NEW, 1);
      } finally {
        pool.run("mount disk pools/default");
      }
      assertThat(pool.start().volumes()).extracting(stored -> stored.spec()).containsExactly(OLD);
    }
  }

  private static VolumeSpec directory(String name) {
    return new VolumeSpec("default", name, "directory", 1 << 20, "", Map.of());
  }
}
