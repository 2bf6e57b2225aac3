package io.decant.worker.sink;

import static io.decant.worker.os.Memory.PAGE;

import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.io.SpareRoom;
import io.decant.worker.os.Directory;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.Stat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A disk as a sparse file, which gets its real name only when it is complete. */
final class FileDisk implements Disk {
  /** A write that extends a file is slower than one into a hole. */
  private static final long GROWTH_STEP = 1L << 30;

  private final Stage stage;
  private final String transferId;
  private final DiskSizes sizes;
  private final boolean preallocate;
  private Checkpoint stored = Checkpoint.START;
  private byte[] storedState = new byte[0];
  private @Nullable Opened opened;
  private long length;

  private record Opened(Directory work, OpenFile file, PageWriter writer) {}

  FileDisk(Stage stage, String transferId, DiskSizes sizes, boolean preallocate)
      throws IOException {
    this.stage = stage;
    this.transferId = transferId;
    this.sizes = sizes;
    this.preallocate = preallocate;
    Directory earlier = stage.earlierWork();
    if (!stage.isFilled() && earlier != null && isResumable(earlier)) {
      try (OpenFile file = earlier.read(Stage.CHECKPOINT)) {
        ByteBuffer page = Memory.allocate(PAGE);
        file.read(page, 0);
        stored = Checkpoint.decode(page.flip(), transferId).orElse(Checkpoint.START);
        storedState = stored.readAttachment(file, PAGE);
      }
    }
  }

  private static boolean isResumable(Directory work) throws IOException {
    if (work.find(Stage.CHECKPOINT) == null || work.find(Stage.PAYLOAD) == null) {
      return false;
    }
    try (Directory payload = work.directory(Stage.PAYLOAD)) {
      return payload.find(Volume.DISK_FILE) != null;
    }
  }

  static FileDisk forImport(Workspace volume, Target target) throws IOException {
    DiskSizes sizes = DiskSizes.forImport(target, volume.freeBytes());
    return new FileDisk(volume, target.transferId(), sizes, target.preallocate());
  }

  static FileDisk forClone(Workspace volume, Target target) throws IOException {
    return new FileDisk(
        volume, target.transferId(), DiskSizes.forClone(target), target.preallocate());
  }

  @Override
  public long capacity() {
    return sizes.capacity();
  }

  @Override
  public boolean isFilled() {
    return stage.isFilled();
  }

  @Override
  public Checkpoint stored() {
    return stored;
  }

  @Override
  public byte[] storedState() {
    return storedState;
  }

  @Override
  public void begin(boolean resume) throws IOException {
    closeFile();
    Directory work = stage.begin();
    if (!resume && work.find(Stage.CHECKPOINT) != null) {
      work.remove(Stage.CHECKPOINT);
      work.sync();
    }
    try (Directory payload = work.directory(Stage.PAYLOAD)) {
      if (!resume) {
        stored = Checkpoint.START;
        storedState = new byte[0];
        payload.forEach(payload::remove);
      }
      OpenFile file = payload.openOrCreate(Volume.DISK_FILE);
      opened = new Opened(work, file, new PageWriter(file));
      length = file.size();
    }
  }

  private Opened opened() {
    return Objects.requireNonNull(opened, "the disk was not begun");
  }

  @Override
  public void reserve(long size) throws IOException {
    require(size);
    if (Memory.alignUp(size, PAGE) > length) {
      length = Math.min(Memory.alignUp(size, GROWTH_STEP), Memory.alignUp(capacity(), PAGE));
      opened().file().resize(length);
    }
  }

  @Override
  public void write(long offset, ByteBuffer data) throws IOException {
    opened().writer().write(offset, data);
  }

  @Override
  public void read(long offset, ByteBuffer into) throws IOException {
    opened().file().read(into, offset);
  }

  @Override
  public boolean reflink(OpenFile source) {
    return opened().file().reflink(source);
  }

  @Override
  public long volatileFrom() {
    return Long.MAX_VALUE;
  }

  @Override
  public void save(Checkpoint checkpoint) throws IOException {
    save(checkpoint, new byte[0]);
  }

  @Override
  public void save(Checkpoint checkpoint, byte[] state) throws IOException {
    stored = checkpoint.with(state);
    storedState = state;
    opened().file().sync();
    // This need not be synced: an older checkpoint, a torn one or none only costs time.
    try (OpenFile file = opened().work().openOrCreate(Stage.CHECKPOINT)) {
      file.write(Checkpoint.pages(state), PAGE);
      file.write(stored.encode(transferId), 0);
    }
  }

  /** The file has no name, so not even a kill leaves it behind. */
  @Override
  public Optional<SpareRoom> spareRoom(long size) throws IOException {
    long length = Math.min(capacity(), opened().work().freeBytes()) / 10 * 9;
    return opened()
        .work()
        .createUnnamed()
        .map(file -> new SpareRoom(file, 0, length, true, _ -> file.close()));
  }

  @Override
  public void keepLabels(Map<String, String> labels) {
    stage.keepLabels(labels);
  }

  @Override
  public void commit(long size, Stat.@Nullable Attributes attributes, boolean withOwner)
      throws IOException {
    require(size);
    OpenFile file = opened().file();
    long finalSize = Math.max(size, sizes.growTo());
    if (preallocate && finalSize > 0) {
      allocate(file, Memory.alignUp(finalSize, PAGE));
    }
    file.resize(finalSize);
    if (attributes == null) {
      file.setMode(0660);
    } else {
      try (Directory payload = opened().work().directory(Stage.PAYLOAD)) {
        file.apply(payload, Volume.DISK_FILE, Volume.DISK_FILE, attributes, withOwner);
      }
    }
    file.sync();
    // SMB refuses to rename a folder that holds an open file.
    file.close();
    stage.publish();
  }

  private void allocate(OpenFile file, long size) throws IOException {
    file.resize(size);
    if (file.allocate(0, size)) {
      return;
    }
    // Not every filesystem can tell where the holes are, so this goes by what is read.
    ByteBuffer chunk = Memory.allocate(Memory.MIB);
    for (long at = 0; at < size; at += Memory.MIB) {
      file.read(chunk.clear().limit((int) Math.min(Memory.MIB, size - at)), at);
      opened().writer().writePages(at, chunk.flip());
    }
  }

  private void closeFile() throws IOException {
    if (opened != null) {
      opened.file().close();
    }
  }

  @Override
  public void close() throws IOException {
    try (stage) {
      closeFile();
    }
  }
}
