package io.decant.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.AgentCommand.Clone;
import io.decant.protocol.AgentCommand.Publish;
import io.decant.protocol.VolumeSpec;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of change to a source, made just before its copy ends. */
class CloneSourceWriteSystemTest {
  private static final VolumeSpec FOLDER = directory("source");
  private static final String IN_FOLDER = "cd $volumes/source/data; ";

  @TempDir Path temp;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "echo new >a/file; touch -d 2020-02-02 a/file",
        "touch a/added",
        "rm a/file",
        "mv a/file a/renamed",
        "mv a b; mv b a",
        "chmod 600 a/file"
      })
  void aChangedDirectoryIsCopiedAgain(String change) throws Exception {
    try (var pool = new MountedPool(temp, MountedPool.EXT4)) {
      pool.publish(FOLDER, 1);
      pool.run(IN_FOLDER + "mkdir a; echo old >a/file; touch -d 2020-02-02 a/file");

      cloneTwice(pool, directory("clone"), IN_FOLDER + change);

      assertThat(pool.run("diff -r $volumes/{source,clone}/data && echo same")).isEqualTo("same");
    }
  }

  @Test
  void aChangeWithinOneTickOfThePoolsClockIsNoticed() throws Exception {
    // Inodes of this size keep whole seconds.
    try (var pool = new MountedPool(temp, MountedPool.EXT4 + " -I128")) {
      pool.publish(FOLDER, 1);
      pool.run(IN_FOLDER + "until [[ $(date +%N) == 1* ]]; do sleep 0.02; done; echo old >file");

      cloneTwice(pool, directory("clone"), IN_FOLDER + "echo new >file");

      assertThat(pool.run("cat $volumes/clone/data/file")).isEqualTo("new");
    }
  }

  @Test
  void aChangeBehindALinkIsNotTheSources() throws Exception {
    try (var pool = new MountedPool(temp, MountedPool.EXT4)) {
      pool.publish(FOLDER, 1);
      pool.run("ln -s $PWD/mnt $volumes/source/data/link");

      changing(pool, "touch mnt/outside").execute(new Clone(directory("clone"), "source", 1));

      assertThat(temp.resolve("pools/default/incoming/clone/data/link")).isSymbolicLink();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ext4", "xfs"})
  void aWriteInAFilesystemsPageCacheIsNoticed(String fsType) throws Exception {
    try (var pool = new MountedPool(temp, MountedPool.EXT4)) {
      pool.publish(MountedPool.image("source", 300, fsType), 1);
      pool.run("mount links/source mnt; echo old >mnt/file");

      cloneTwice(pool, MountedPool.image("clone", 300, fsType), "echo new >mnt/file");

      assertThat(pool.run("umount mnt; mount links/clone mnt; cat mnt/file")).isEqualTo("new");
    }
  }

  @Test
  void aWriteInADevicesPageCacheIsNoticed() throws Exception {
    try (var pool = new MountedPool(temp, MountedPool.EXT4)) {
      pool.publish(MountedPool.image("source", 8, ""), 1);
      // Closing a device for the last time would write its cache out.
      try (var _ = Files.newInputStream(temp.resolve("links/source"))) {
        cloneTwice(pool, MountedPool.image("clone", 8, ""), "echo new >links/source");
      }

      assertThat(pool.run("cmp links/source links/clone; head -c3 links/clone")).isEqualTo("new");
    }
  }

  /** The first copy meets the change and must leave nothing; the second is published. */
  private void cloneTwice(MountedPool pool, VolumeSpec clone, String change) throws Exception {
    var command = new Clone(clone, "source", 1);
    Store store = changing(pool, change);
    assertThatThrownBy(() -> store.execute(command)).hasMessageContaining("changed while");
    assertThat(store.find(clone)).isEmpty();
    assertThat(temp.resolve("pools/default/incoming")).isEmptyDirectory();

    Store again = pool.start();
    again.execute(command);
    again.execute(new Publish(clone));
  }

  private static Store changing(MountedPool pool, String change) throws Exception {
    return pool.start(
        medium ->
            (Medium)
                Proxy.newProxyInstance(
                    Medium.class.getClassLoader(),
                    new Class<?>[] {Medium.class},
                    (_, method, arguments) -> {
                      Object result = method.invoke(medium, arguments);
                      if (method.getName().equals("copy")) {
                        pool.run(change);
                      }
                      return result;
                    }));
  }

  private static VolumeSpec directory(String name) {
    return new VolumeSpec("default", name, "directory", 1 << 20, "", Map.of());
  }
}
