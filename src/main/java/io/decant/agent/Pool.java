package io.decant.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.AgentWire;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.core.JacksonException;

/**
 * One pool's folders, laid out as docs/reference/local-volumes.md describes. A volume is built in
 * {@code incoming}, where no PersistentVolume points, and is complete once it has its record. One
 * rename into {@code volumes} makes it mountable, and one into {@code snapshots} makes it a
 * snapshot.
 */
final class Pool {
  private static final String RECORD = "volume.json";
  private static final String SET_ASIDE = "set-aside";

  private final Path root;
  private final Path incoming;
  private final Path published;
  private final Path snapshots;
  private final Map<String, Object> identity;
  private final Map<String, Stored> volumes = new ConcurrentHashMap<>();
  private final AtomicLong promised = new AtomicLong();

  private Pool(Path root, Path home) throws IOException {
    this.root = root;
    this.incoming = home.resolve("incoming");
    this.published = home.resolve("volumes");
    this.snapshots = home.resolve("snapshots");
    this.identity = identity(root);
  }

  static Pool open(Path root, LoopDevices devices) throws IOException, Refusal {
    var pool = new Pool(root, PoolLayout.open(root, devices));
    makeFolder(pool.incoming);
    makeFolder(pool.published);
    for (Path folder : DurableFiles.list(pool.incoming)) {
      if (!pool.load(folder, State.PREPARED)) {
        DurableFiles.remove(folder);
      }
    }
    for (Path folder : DurableFiles.list(pool.published)) {
      boolean setAside = Files.exists(folder.resolve(SET_ASIDE), NOFOLLOW_LINKS);
      pool.loadOrLeave(folder, setAside ? State.SET_ASIDE : State.PUBLISHED);
    }
    if (Files.isDirectory(pool.snapshots, NOFOLLOW_LINKS)) {
      for (Path folder : DurableFiles.list(pool.snapshots)) {
        pool.loadOrLeave(folder, State.SNAPSHOT);
      }
    }
    return pool;
  }

  String name() {
    return root.getFileName().toString();
  }

  boolean isStillAt(Path folder) throws IOException {
    return identity.equals(identity(folder)) && Files.isDirectory(published, NOFOLLOW_LINKS);
  }

  boolean sharesFilesystem(Pool other) {
    return Objects.equals(identity.get("dev"), other.identity.get("dev"));
  }

  /** Java cannot ask this. A filesystem that does not count inodes has 0 of 0. */
  boolean isOutOfInodes() throws IOException {
    return Programs.run("stat", "-f", "-c", "%d of %c", root.toString()).matches("0 of [1-9].*");
  }

  long capacity() {
    return root.toFile().getTotalSpace();
  }

  /** A {@link ReflinkFilesystem} has only as much as the disk below it. */
  long free() {
    return Math.min(root.toFile().getUsableSpace(), published.toFile().getUsableSpace());
  }

  long promised() {
    return promised.get();
  }

  List<Stored> volumes() {
    return List.copyOf(volumes.values());
  }

  Optional<Stored> find(String name) {
    return Optional.ofNullable(volumes.get(name));
  }

  Path folder(Stored volume) {
    Path parent =
        switch (volume.state()) {
          case BUILDING, PREPARED -> incoming;
          case PUBLISHED, SET_ASIDE -> published;
          case SNAPSHOT -> snapshots;
        };
    return parent.resolve(volume.spec().name());
  }

  /** In memory only. */
  void remember(Stored volume) {
    Stored before = volumes.put(volume.spec().name(), volume);
    promised.addAndGet(
        volume.spec().poolBytes() - (before == null ? 0 : before.spec().poolBytes()));
  }

  /** Fails if anything is there, so a new volume never shows an old one's bytes. */
  Path newFolder(Stored building) throws IOException {
    return DurableFiles.createFolder(folder(building), "rwx------");
  }

  void save(Stored volume) throws IOException {
    DurableFiles.replace(folder(volume).resolve(RECORD), AgentWire.encode(volume.spec()));
    remember(volume);
  }

  Stored publish(Stored volume) throws IOException {
    var result = new Stored(volume.spec(), State.PUBLISHED);
    if (volume.state() == State.PREPARED) {
      Files.move(folder(volume), folder(result), StandardCopyOption.ATOMIC_MOVE);
    }
    remember(result);
    Files.deleteIfExists(folder(result).resolve(SET_ASIDE));
    DurableFiles.sync(published);
    return result;
  }

  void keepAsSnapshot(Stored prepared) throws IOException, Refusal {
    PoolLayout.migrate(root);
    makeFolder(snapshots);
    var result = new Stored(prepared.spec(), State.SNAPSHOT);
    Files.move(folder(prepared), folder(result), StandardCopyOption.ATOMIC_MOVE);
    DurableFiles.sync(snapshots);
    remember(result);
  }

  void setAside(Stored volume) throws IOException {
    if (volume.state() == State.PUBLISHED) {
      Files.createFile(folder(volume).resolve(SET_ASIDE));
      remember(new Stored(volume.spec(), State.SET_ASIDE));
    }
  }

  /** Needs no free space, and can be repeated after a crash at any point. */
  void remove(Stored volume) throws IOException {
    Path folder = folder(volume);
    Path record = folder.resolve(RECORD);
    if (Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      if (!volume.state().isUnfinished()) {
        // The record goes last, so that the rest is still found and counted.
        for (Path content : DurableFiles.list(folder)) {
          if (!content.equals(record)) {
            DurableFiles.remove(content);
          }
        }
      }
      Files.deleteIfExists(record);
    }
    DurableFiles.remove(folder);
    Stored removed = volumes.remove(volume.spec().name());
    promised.addAndGet(removed == null ? 0 : -removed.spec().poolBytes());
  }

  private static synchronized void makeFolder(Path folder) throws IOException, Refusal {
    if (!Files.exists(folder, NOFOLLOW_LINKS)) {
      DurableFiles.createFolder(folder, "rwx------");
      DurableFiles.sync(folder.resolveSibling("."));
    } else if (!Files.isDirectory(folder, NOFOLLOW_LINKS)) {
      throw new Refusal(Result.NO_ROOM, folder + " is not a folder.");
    }
  }

  private void loadOrLeave(Path folder, State state) throws IOException {
    // An empty folder is the last step of a deletion, and File.delete removes no other.
    if (!load(folder, state)
        && !(Files.isDirectory(folder, NOFOLLOW_LINKS) && folder.toFile().delete())) {
      System.err.println("Leaving " + folder + " alone: it has no valid " + RECORD);
    }
  }

  /** False unless the folder has a record that describes it. */
  private boolean load(Path folder, State state) throws IOException {
    Path record = folder.resolve(RECORD);
    if (!Files.isDirectory(folder, NOFOLLOW_LINKS)
        || !Files.isRegularFile(record, NOFOLLOW_LINKS)) {
      return false;
    }
    try {
      VolumeSpec spec = AgentWire.decode(DurableFiles.read(record), VolumeSpec.class);
      if (!folder.endsWith(spec.name()) || !spec.pool().equals(name())) {
        return false;
      }
      remember(new Stored(spec, state));
      return true;
    } catch (JacksonException damaged) {
      return false;
    }
  }

  private static Map<String, Object> identity(Path folder) throws IOException {
    return Files.readAttributes(folder, "unix:dev,ino", NOFOLLOW_LINKS);
  }
}
