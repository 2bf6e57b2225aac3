package io.decant.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentCommand.Abandon;
import io.decant.protocol.AgentCommand.Delete;
import io.decant.protocol.AgentCommand.Expand;
import io.decant.protocol.AgentCommand.Prepare;
import io.decant.protocol.AgentCommand.Publish;
import io.decant.protocol.AgentCommand.SetAside;
import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's commands on a real folder. A new {@link Store} is an agent after a crash. */
class StoreTest {
  private static final VolumeSpec VOLUME =
      new VolumeSpec("default", "pvc-1", "directory", 1000, "", Map.of("k", "v"));

  @TempDir Path temp;
  private Path pool;
  private Path canary;

  @BeforeEach
  void layOut() throws IOException {
    pool = temp.resolve("pools/default");
    canary =
        Files.writeString(
            Files.createDirectory(temp.resolve("outside")).resolve("canary"), "alive");
  }

  private Store start() throws IOException {
    return new Store(
        new Pools(temp.resolve("pools"), new LoopDevices(temp.resolve("links"))),
        Map.of("directory", new DirectoryMedium()));
  }

  private Path published() throws Exception {
    start().execute(new Prepare(VOLUME, 1));
    start().execute(new Publish(VOLUME));
    return pool.resolve("volumes/pvc-1/data");
  }

  @Test
  void storageIsOutOfReachUntilPublished() throws Exception {
    start().execute(new Prepare(VOLUME, 1));
    assertThat(pool.resolve("volumes")).isEmptyDirectory();
    assertThat(start().volumes()).containsExactly(new Stored(VOLUME, State.PREPARED));

    start().execute(new Publish(VOLUME));
    assertThat(pool.resolve("volumes/pvc-1/data")).isEmptyDirectory();
    assertThat(pool.resolve("incoming")).isEmptyDirectory();
  }

  @Test
  void onlyDeleteRemovesWhatWasPublished() throws Exception {
    Path file = Files.writeString(published().resolve("file"), "data");
    for (var command :
        List.of(
            new Prepare(VOLUME, 1),
            new Abandon(VOLUME),
            new SetAside(VOLUME),
            new Abandon(VOLUME))) {
      start().execute(command);
      assertThat(file).hasContent("data");
    }
    assertThatThrownBy(() -> start().execute(new Prepare(VOLUME.withBytes(2000), 1)))
        .hasMessageContaining("different volume");
    assertThat(start().volumes()).containsExactly(new Stored(VOLUME, State.SET_ASIDE));

    start().execute(new Delete(VOLUME));
    start().execute(new Delete(VOLUME));
    assertThat(pool.resolve("volumes")).isEmptyDirectory();
  }

  @Test
  void aHalfBuiltVolumeIsDroppedAndAnUnknownOneIsLeftAlone() throws Exception {
    Path stale = Files.createDirectories(pool.resolve("incoming/pvc-1/data/old"));
    Path unknown = Files.createDirectories(pool.resolve("volumes/pvc-2/data"));
    Path emptied = Files.createDirectories(pool.resolve("volumes/pvc-3"));

    assertThat(published()).isEmptyDirectory();
    assertThat(stale).doesNotExist();
    assertThat(emptied).doesNotExist();
    assertThat(unknown).exists();
  }

  @Test
  void readsLayoutOneAndRefusesAnUnknownOne() throws Exception {
    Files.createDirectories(pool.resolve("volumes/pvc-1/data"));
    Files.writeString(
        pool.resolve("volumes/pvc-1/volume.json"),
        """
        {"pool":"default","name":"pvc-1","plugin":"directory","bytes":1000,"fsType":"","tags":{"k":"v"}}
        """);
    Files.writeString(pool.resolve("layout"), "1\n");
    assertThat(start().volumes()).containsExactly(new Stored(VOLUME, State.PUBLISHED));

    Files.writeString(pool.resolve("layout"), "3\n");
    assertThatThrownBy(() -> start().execute(new Delete(VOLUME)))
        .hasMessageContaining("has layout 3");
    assertThat(pool.resolve("volumes/pvc-1/data")).exists();
  }

  @Test
  void poolsOnOneFilesystemShareItsSpaceUpToTheOvercommit() throws Exception {
    Files.createDirectories(temp.resolve("pools/second"));
    Store store = start();
    long capacity = temp.toFile().getTotalSpace();
    var other = new VolumeSpec("second", "pvc-2", "directory", 1 << 20, "", Map.of());
    store.execute(new Prepare(VOLUME, 1));
    store.execute(new Expand(VOLUME.withBytes(capacity), 1e6));

    assertThatThrownBy(() -> start().execute(new Prepare(other, 1)))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.result()).isEqualTo(Result.NO_ROOM))
        .hasMessageContaining("1 MiB are needed")
        .hasMessageContaining((capacity >> 20) + " MiB are promised");
    store.execute(new Prepare(other, 1.5));
    store.execute(new Delete(VOLUME));
    assertThat(store.usage()).allMatch(usage -> usage.promised() == other.bytes()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"..", "../outside", "/outside", "a/b", ".", "", "-rf", "a b", "a\n"})
  void aNameIsOnePlainComponent(String name) {
    assertThatThrownBy(() -> new VolumeSpec(name, "pvc-1", "directory", 1, "", Map.of()))
        .hasMessageContaining("is not a name");
    assertThatThrownBy(() -> new VolumeSpec("default", name, "directory", 1, "", Map.of()))
        .hasMessageContaining("is not a name");
    assertThatThrownBy(() -> new AgentCommand.Clone(VOLUME, name, 1))
        .hasMessageContaining("is not a name");
  }

  @Test
  void noLinkIsFollowed() throws Exception {
    Path outside = canary.getParent();
    Files.createSymbolicLink(published().resolve("link"), outside);
    Files.createSymbolicLink(pool.resolve("incoming/pvc-2"), outside);
    Files.createSymbolicLink(pool.resolve("volumes/pvc-3"), outside);
    Files.createSymbolicLink(temp.resolve("pools/linked"), outside);

    for (String name : List.of("pvc-1", "pvc-2", "pvc-3")) {
      start().execute(new Delete(new VolumeSpec("default", name, "directory", 1, "", Map.of())));
    }
    var inLinkedPool = new VolumeSpec("linked", "pvc-4", "directory", 1, "", Map.of());
    assertThatThrownBy(() -> start().execute(new Prepare(inLinkedPool, 1)))
        .hasMessageContaining("no pool linked");

    assertThat(DurableFiles.list(outside)).containsExactly(canary);
    assertThat(pool.resolve("volumes/pvc-1")).doesNotExist();
  }
}
