package io.decant.agent;

import static io.decant.agent.MountedPool.EXT4;
import static io.decant.agent.MountedPool.XFS;
import static io.decant.agent.MountedPool.image;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.protocol.AgentCommand.Abandon;
import io.decant.protocol.AgentCommand.Clone;
import io.decant.protocol.AgentCommand.Delete;
import io.decant.protocol.AgentCommand.Expand;
import io.decant.protocol.AgentCommand.Publish;
import io.decant.protocol.AgentCommand.Snapshot;
import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's snapshots, on real filesystems and devices. */
class SnapshotSystemTest {
  private static final VolumeSpec VOLUME = image("a", 64, "");
  private static final VolumeSpec SNAPSHOT = image("snapshot-1", 64, "");
  private static final String PREPARED =
      "mkdir incoming/snapshot-1; cp volumes/a/image incoming/snapshot-1;"
          + " sed 's/\"a\"/\"snapshot-1\"/' volumes/a/volume.json >incoming/snapshot-1/volume.json; ";
  private static final String MIGRATED = PREPARED + "echo 2 >layout; mkdir snapshots; ";

  @TempDir Path temp;

  /** What a kill after each step leaves of a pool's first snapshot, which takes it to layout 2. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "true",
        "mkdir incoming/snapshot-1; echo half >incoming/snapshot-1/image",
        PREPARED,
        PREPARED + "echo -n >layout.new",
        PREPARED + "echo 2 >layout",
        MIGRATED,
        MIGRATED + "mv incoming/snapshot-1 snapshots"
      })
  void aPoolIsWholeAfterACrashAndThenGetsItsSnapshot(String crash) throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(VOLUME, 1);
      assertThat(pool.run("cat pools/default/layout")).isEqualTo("1");
      pool.run(
          "head -c 4M /dev/urandom | tee data >links/a; sync links/a; cd pools/default; " + crash);

      pool.start().execute(new Snapshot(SNAPSHOT, "a", 1, false));
      pool.run("cmp -n 4M data links/a; echo later >links/a");
      pool.start().execute(new Snapshot(SNAPSHOT, "a", 1, false));

      restore(pool);
      assertThat(pool.run("cmp -n 4M data links/b; cd pools/default; cat layout; ls incoming"))
          .isEqualTo("2");
    }
  }

  /**
   * The writer puts a count in each of many blocks in turn, so a torn copy shows a later one ahead.
   */
  @Test
  void aReflinkUnderAWriterIsNeverTorn() throws Exception {
    try (var pool = new MountedPool(temp, XFS)) {
      pool.publish(VOLUME, 1);
      Store store = pool.start();
      var stop = new AtomicBoolean();
      var writing = CompletableFuture.runAsync(() -> count(temp.resolve("links/a"), stop));
      try {
        Set<Long> seen = new HashSet<>();
        while (seen.size() < 8 && !writing.isDone()) {
          store.execute(new Snapshot(SNAPSHOT, "a", 1, true));
          List<Long> counts = counts(temp.resolve("pools/default/snapshots/snapshot-1/image"));
          assertThat(counts).isSortedAccordingTo(Comparator.reverseOrder());
          assertThat(counts.getFirst() - counts.getLast()).isLessThan(2);
          seen.add(counts.getFirst());
          store.execute(new Delete(SNAPSHOT));
        }
      } finally {
        stop.set(true);
        writing.join();
      }
    }
  }

  @Test
  void withoutReflinksAVolumeInUseIsRefusedAndNothingIsLeft() throws Exception {
    try (var pool = new MountedPool(temp, EXT4)) {
      pool.publish(VOLUME, 1);
      Store store = pool.start();

      assertThatThrownBy(() -> store.execute(new Snapshot(SNAPSHOT, "a", 1, true)))
          .isInstanceOfSatisfying(
              Refusal.class, refusal -> assertThat(refusal.result()).isEqualTo(Result.IN_USE));

      assertThat(store.volumes()).hasSize(1);
      assertThat(pool.run("ls pools/default/incoming")).isEmpty();
    }
  }

  @Test
  void aSnapshotCountsAgainstItsPoolAndOnlyItsDeletionTouchesIt() throws Exception {
    try (var pool = new MountedPool(temp, XFS)) {
      pool.publish(image("a", 350, ""), 1);
      Store store = pool.start();
      store.execute(new Snapshot(SNAPSHOT, "a", 1, true));

      assertThatThrownBy(
              () -> store.execute(new Snapshot(image("snapshot-2", 64, ""), "a", 1, true)))
          .hasMessageContaining("700 MiB are promised");
      for (var change :
          List.of(new Publish(SNAPSHOT), new Expand(SNAPSHOT.withBytes(400 << 20), 1))) {
        assertThatThrownBy(() -> store.execute(change)).hasMessageContaining("does not hold");
      }
      store.execute(new Abandon(SNAPSHOT));
      assertThat(pool.start().usage().getFirst().promised()).isEqualTo(700 << 20);

      store.execute(new Delete(SNAPSHOT));
      assertThat(pool.start().usage().getFirst().promised()).isEqualTo(350 << 20);
    }
  }

  private static void restore(MountedPool pool) throws IOException, Refusal {
    Store store = pool.start();
    store.execute(new Clone(image("b", 64, ""), SNAPSHOT.name(), 1));
    store.execute(new Publish(image("b", 64, "")));
  }

  private static void count(Path device, AtomicBoolean stop) {
    try (var file = new RandomAccessFile(device.toFile(), "rwd")) {
      for (long count = 1; !stop.get(); count++) {
        for (long at = 0; at < VOLUME.bytes(); at += 1 << 20) {
          file.seek(at);
          file.writeLong(count);
        }
      }
    } catch (IOException fault) {
      throw new UncheckedIOException(fault);
    }
  }

  private static List<Long> counts(Path image) throws IOException {
    List<Long> counts = new ArrayList<>();
    try (var file = new RandomAccessFile(image.toFile(), "r")) {
      for (long at = 0; at < VOLUME.bytes(); at += 1 << 20) {
        file.seek(at);
        counts.add(file.readLong());
      }
    }
    return counts;
  }
}
