package io.decant.agent;

import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;

/** What each command means. The caller runs one at a time for a volume. */
final class Store {
  private interface Filler {
    void fill(Path folder) throws IOException, Refusal;
  }

  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

  private final Pools pools;
  private final Map<String, Medium> media;

  /** Keeps {@link #restore} from attaching a volume that is being grown or deleted. */
  private final ReadWriteLock changes = new ReentrantReadWriteLock();

  Store(Pools pools, Map<String, Medium> media) {
    this.pools = pools;
    this.media = media;
  }

  List<PoolUsage> usage() throws IOException {
    return pools.usage();
  }

  List<Stored> volumes() throws IOException {
    return pools.all().stream().flatMap(pool -> pool.volumes().stream()).toList();
  }

  Optional<Stored> find(VolumeSpec volume) throws IOException {
    try {
      return pools.get(volume.pool()).find(volume.name());
    } catch (Refusal noPool) {
      return Optional.empty();
    }
  }

  /** Makes published volumes mountable again, as after a reboot. A broken one harms no other. */
  void restore() throws IOException {
    if (!changes.writeLock().tryLock()) {
      return;
    }
    try {
      List<Stored> attached = new ArrayList<>();
      for (Stored stored : volumes()) {
        VolumeSpec spec = stored.spec();
        try {
          if (stored.state().wasMountable()) {
            medium(spec).attach(pools.get(spec.pool()).folder(stored), spec);
            attached.add(stored);
          }
        } catch (IOException | Refusal fault) {
          System.err.println("Cannot attach " + spec.name() + ": " + fault.getMessage());
        }
      }
      attached.forEach(this::tryToReserve);
    } finally {
      changes.writeLock().unlock();
    }
  }

  /** A volume that lacks space is still usable, and the next survey tries again. */
  private void tryToReserve(Stored stored) {
    VolumeSpec spec = stored.spec();
    try {
      Pool pool = pools.get(spec.pool());
      medium(spec).reserve(pool.folder(stored), spec, pools.isOvercommitted(pool));
    } catch (IOException | Refusal fault) {
      System.err.println("Cannot reserve " + spec.name() + ": " + fault.getMessage());
    }
  }

  /** Returns what the command asks for, if anything. */
  String execute(AgentCommand.OnVolume command) throws IOException, Refusal {
    VolumeSpec spec = command.volume();
    Pool pool = pools.get(spec.pool());
    Optional<Stored> found = pool.find(spec.name());
    switch (command) {
      case AgentCommand.Prepare prepare -> {
        Medium medium = medium(spec);
        build(pool, spec, prepare.overcommit(), folder -> medium.create(folder, spec));
      }
      case AgentCommand.Clone clone -> copy(pool, clone);
      case AgentCommand.Snapshot snapshot -> snapshot(pool, snapshot);
      case AgentCommand.Publish _ -> publish(pool, require(pool, spec.name()), spec.tags());
      case AgentCommand.Expand expand -> expand(pool, require(pool, spec.name()), expand);
      case AgentCommand.SetAside _ -> pool.setAside(require(pool, spec.name()));
      case AgentCommand.Abandon _ -> delete(pool, found.filter(s -> s.state().isUnfinished()));
      case AgentCommand.Delete _ -> delete(pool, found);
      case AgentCommand.Fingerprint _ -> {
        return fingerprint(pool, require(pool, spec.name()));
      }
    }
    return "";
  }

  private String fingerprint(Pool pool, Stored stored) throws IOException, Refusal {
    Path folder = pool.folder(stored);
    String content = medium(stored.spec()).contentFingerprint(folder, stored.spec());
    if (content.isEmpty()) {
      throw new Refusal(Result.FAILED, "The plugin cannot tell whether a volume has changed.");
    }
    FilesystemClock.awaitTick(folder);
    // A power cut may keep a write, and lose the change time that went with it.
    return content + " " + Files.readString(BOOT_ID).strip();
  }

  private void copy(Pool pool, AgentCommand.Clone clone) throws IOException, Refusal {
    VolumeSpec spec = clone.volume();
    Pool sourcePool =
        Stream.concat(Stream.of(pool), pools.all().stream())
            .filter(any -> any.find(clone.source()).isPresent())
            .findFirst()
            .orElse(pool);
    Stored source = sourcePool.find(clone.source()).orElseThrow(() -> absent(pool, clone.source()));
    VolumeSpec original = source.spec();
    if (!sameKind(original, spec) || original.bytes() > spec.bytes()) {
      throw new Refusal(
          Result.FAILED, "The source, " + original.name() + ", is larger or of another kind.");
    }
    Medium medium = medium(spec);
    Path sourceFolder = sourcePool.folder(source);
    build(
        pool,
        spec,
        clone.overcommit(),
        folder -> {
          if (medium.copyAtomically(sourceFolder, original, folder)) {
            medium.finishCopy(sourceFolder, folder, spec);
          } else {
            copyUnchanged(sourceFolder, original, folder, spec);
          }
        });
  }

  private void copyUnchanged(Path sourceFolder, VolumeSpec source, Path folder, VolumeSpec spec)
      throws IOException, Refusal {
    Medium medium = medium(spec);
    String before = medium.fingerprint(sourceFolder, source);
    FilesystemClock.awaitTick(sourceFolder);
    medium.copy(sourceFolder, source, folder, spec);
    if (!medium.fingerprint(sourceFolder, source).equals(before)) {
      throw new IOException("The source changed while it was copied, so the copy starts again.");
    }
  }

  private void snapshot(Pool pool, AgentCommand.Snapshot command) throws IOException, Refusal {
    String name = command.volume().name();
    if (pool.find(name).filter(stored -> stored.state() == State.SNAPSHOT).isPresent()) {
      return;
    }
    Stored source = require(pool, command.source());
    VolumeSpec original = source.spec();
    Map<String, String> tags = new HashMap<>(command.volume().tags());
    tags.put(VolumeSpec.TAKEN_AT_TAG, Instant.now().toString());
    // The source may have grown since its PersistentVolume was last written.
    var spec =
        new VolumeSpec(
            pool.name(), name, original.plugin(), original.bytes(), original.fsType(), tags);
    Medium medium = medium(spec);
    build(
        pool,
        spec,
        command.overcommit(),
        folder -> {
          // Nothing will write to it, so it needs no reserve.
          medium.setSparse(folder, true);
          if (medium.copyAtomically(pool.folder(source), original, folder)) {
            return;
          }
          if (command.inUse()) {
            throw new Refusal(Result.IN_USE, "Pool " + pool.name() + " has no reflinks.");
          }
          copyUnchanged(pool.folder(source), original, folder, spec);
        });
    pool.keepAsSnapshot(require(pool, name));
  }

  private void build(Pool pool, VolumeSpec spec, double overcommit, Filler filler)
      throws IOException, Refusal {
    Optional<Stored> earlier = pool.find(spec.name());
    if (earlier.isPresent()) {
      Stored stored = earlier.get();
      if (stored.state() != State.BUILDING
          && sameKind(stored.spec(), spec)
          && stored.spec().bytes() >= spec.bytes()) {
        return;
      }
      if (!stored.state().isUnfinished()) {
        throw new Refusal(Result.FAILED, "A different volume named " + spec.name() + " exists.");
      }
      pool.remove(stored);
    }
    var building = new Stored(spec, State.BUILDING);
    Medium medium = medium(spec);
    pools.promise(pool, building, overcommit);
    try {
      Path folder = pool.newFolder(building);
      medium.setSparse(folder, overcommit > 1);
      filler.fill(folder);
      pool.save(new Stored(spec, State.PREPARED));
    } catch (IOException | Refusal | RuntimeException fault) {
      // An interrupt has done its work, and must not stop the cleaning too.
      var _ = Thread.interrupted();
      boolean noInodes = fault instanceof IOException && pool.isOutOfInodes();
      pool.remove(building);
      if (noInodes) {
        throw new Refusal(Result.NO_ROOM, "Pool " + pool.name() + " has no inodes left.");
      }
      throw fault;
    }
  }

  private void publish(Pool pool, Stored stored, Map<String, String> tags)
      throws IOException, Refusal {
    if (stored.state() == State.BUILDING) {
      throw new Refusal(
          Result.ABSENT, "The storage of " + stored.spec().name() + " is unfinished.");
    }
    Stored published = pool.publish(stored);
    medium(stored.spec()).attach(pool.folder(published), stored.spec());
    tryToReserve(published);
    if (!stored.spec().tags().equals(tags)) {
      pool.save(new Stored(stored.spec().withTags(tags), published.state()));
    }
  }

  /** The promise is recorded first, so a crash leaves a volume smaller than counted, not larger. */
  private void expand(Pool pool, Stored stored, AgentCommand.Expand expand)
      throws IOException, Refusal {
    long bytes = Math.max(expand.volume().bytes(), stored.spec().bytes());
    var larger = new Stored(stored.spec().withBytes(bytes), stored.state());
    pools.promise(pool, larger, expand.overcommit());
    pool.save(larger);
    Medium medium = medium(larger.spec());
    medium.setSparse(pool.folder(larger), expand.overcommit() > 1);
    changes.readLock().lock();
    try {
      medium.grow(pool.folder(larger), larger.spec());
      tryToReserve(larger);
    } finally {
      changes.readLock().unlock();
    }
  }

  private void delete(Pool pool, Optional<Stored> found) throws IOException, Refusal {
    if (found.isEmpty()) {
      return;
    }
    Stored stored = found.get();
    changes.readLock().lock();
    try {
      if (stored.state().wasMountable()) {
        medium(stored.spec()).detach(pool.folder(stored), stored.spec());
      }
      pool.remove(stored);
    } finally {
      changes.readLock().unlock();
    }
  }

  private Medium medium(VolumeSpec spec) throws Refusal {
    Medium medium = media.get(spec.plugin());
    if (medium == null) {
      throw new Refusal(Result.FAILED, "The agent has no plugin \"" + spec.plugin() + "\".");
    }
    return medium;
  }

  /** A snapshot is no volume, so that no command but its deletion can change it. */
  private static Stored require(Pool pool, String name) throws Refusal {
    return pool.find(name)
        .filter(stored -> stored.state() != State.SNAPSHOT)
        .orElseThrow(() -> absent(pool, name));
  }

  private static Refusal absent(Pool pool, String name) {
    return new Refusal(Result.ABSENT, "Pool " + pool.name() + " does not hold " + name + ".");
  }

  private static boolean sameKind(VolumeSpec one, VolumeSpec other) {
    return one.plugin().equals(other.plugin()) && one.fsType().equals(other.fsType());
  }
}
