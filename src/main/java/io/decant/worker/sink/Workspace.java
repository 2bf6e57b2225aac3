package io.decant.worker.sink;

import io.decant.protocol.Target;
import io.decant.worker.os.Descriptor;
import io.decant.worker.os.Directory;
import io.decant.worker.os.ExtendedAttributes;
import io.decant.worker.os.Names;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Stat;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A Filesystem volume being filled. Unfinished work stays in a directory named after the attempt.
 * Such a directory of another attempt is discarded; anything else in the volume is someone's data.
 */
public final class Workspace implements Stage {
  private static final String LOST_AND_FOUND = "lost+found";

  /** What filesystems and file servers show in the root of a volume that is new. */
  private static final Set<String> STORAGE_ENTRIES =
      Set.of(LOST_AND_FOUND, ".snapshot", "~snapshot", "#snapshot", ".zfs", ".ckpt");

  /** The payload's name once it is complete, while its entries move to the root. */
  private static final String COMPLETE = "complete";

  /** Holds what {@link #setContentAside} found. */
  private static final String EARLIER = "earlier";

  private static final String WORK_PREFIX = ".decant-";

  private final Target target;
  private final Directory root;
  private final String workName;
  private final Receipt receipt;
  private @Nullable Directory work;
  private boolean filled;

  private Workspace(Target target, Directory root) {
    this.target = target;
    this.root = root;
    this.workName = WORK_PREFIX + target.transferId().replaceAll("[^A-Za-z0-9.-]", "_");
    this.receipt = new Receipt(root, target.transferId(), workName);
  }

  /** Whether an entry of a volume's root belongs to its storage, and is nobody's data. */
  public static boolean belongsToStorage(String name) {
    return STORAGE_ENTRIES.contains(name);
  }

  /** Refuses a volume that cannot be written or holds someone's data. */
  public static Workspace inspect(Target target) throws IOException {
    var workspace = new Workspace(target, openRoot(target.volume().path()));
    try {
      workspace.inspect();
      return workspace;
    } catch (IOException | RuntimeException e) {
      workspace.close();
      throw e;
    }
  }

  private static Directory openRoot(String path) throws IOException {
    try {
      return Directory.at(path);
    } catch (OsError e) {
      if (e.isDamage()) {
        throw e;
      }
      throw Failure.permanent(
          e.isDenied() ? "PermissionDenied" : "InvalidTarget",
          "%s; the worker runs as uid %d".formatted(e.getMessage(), Descriptor.uid()));
    }
  }

  private void inspect() throws IOException {
    if (!root.isWritable()) {
      Stat.Attributes owner = root.stat().attributes();
      throw Failure.permanent(
          "PermissionDenied",
          ("the worker, uid %d, cannot write to the volume, which has owner %d:%d and mode %04o;"
                  + " its storage must be writable and apply the pod's fsGroup")
              .formatted(Descriptor.uid(), owner.uid(), owner.gid(), owner.mode()));
    }
    if (root.find(workName) != null) {
      work = root.directory(workName);
      if (work.find(COMPLETE) != null) {
        finishPublishing(work);
        filled = true;
        return;
      }
    }
    if (receipt.isPresent()) {
      root.remove(workName);
      filled = true;
      return;
    }
    forEachForeign(
        name -> {
          if (!mayDiscard(name)) {
            throw Failure.notEmpty(
                "the volume already holds data (%s), and replacing it was not asked for"
                    .formatted(Names.display(name)));
          }
        });
  }

  private boolean mayDiscard(String name) throws IOException {
    return target.replace() || isUnfinishedWork(name);
  }

  /** A work directory that holds a complete payload is finished data, and does not count. */
  private boolean isUnfinishedWork(String name) throws IOException {
    if (!name.startsWith(WORK_PREFIX) || !hasType(root, name, Stat.DIRECTORY)) {
      return false;
    }
    var unfinished = new AtomicBoolean(true);
    try (Directory inside = root.directory(name)) {
      inside.forEach(
          child -> {
            if (!(child.equals(PAYLOAD) && hasType(inside, child, Stat.DIRECTORY))
                && !(child.equals(CHECKPOINT) && hasType(inside, child, Stat.REGULAR))) {
              unfinished.set(false);
            }
          });
    } catch (OsError e) {
      if (!e.isDenied()) {
        throw e;
      }
      return false;
    }
    return unfinished.get();
  }

  private static boolean hasType(Directory parent, String name, int type) throws OsError {
    Stat entry = parent.find(name);
    return entry != null && entry.type() == type;
  }

  private void forEachDiscardable(Directory.Visitor visitor) throws IOException {
    forEachForeign(
        name -> {
          if (mayDiscard(name)) {
            visitor.visit(name);
          }
        });
  }

  private void forEachForeign(Directory.Visitor visitor) throws IOException {
    root.forEach(
        name -> {
          if (!belongsToStorage(name) && !name.equals(workName)) {
            visitor.visit(name);
          }
        });
  }

  /** The volume's own directory. */
  public Directory root() {
    return root;
  }

  /** Free space, plus that of files which this attempt may discard. */
  long freeBytes() throws IOException {
    var bytes = new AtomicLong(root.freeBytes());
    forEachDiscardable(name -> bytes.addAndGet(allocated(root, name)));
    if (work != null) {
      bytes.addAndGet(allocated(root, workName));
    }
    return bytes.get();
  }

  private static long allocated(Directory parent, String name) throws IOException {
    Stat entry = parent.find(name);
    var bytes = new AtomicLong(entry == null ? 0 : entry.allocated());
    if (entry != null && entry.type() == Stat.DIRECTORY) {
      try (Directory inside = parent.directory(name)) {
        inside.forEach(child -> bytes.addAndGet(allocated(inside, child)));
      }
    }
    return bytes.get();
  }

  @Override
  public boolean isFilled() {
    return filled;
  }

  @Override
  public void keepLabels(Map<String, String> labels) {
    receipt.keepLabels(labels);
  }

  /** The labels that were kept when the volume was filled. */
  public Map<String, String> labels() {
    return receipt.labels();
  }

  @Override
  public @Nullable Directory earlierWork() {
    return work;
  }

  @Override
  public Directory begin() throws IOException {
    receipt.clear();
    try {
      forEachDiscardable(root::remove);
    } catch (OsError e) {
      throw e.isDenied() ? Failure.permanent("PermissionDenied", Failure.describe(e)) : e;
    }
    Directory opened = openWork();
    opened.makeDirectory(PAYLOAD, 0700);
    return opened;
  }

  private Directory openWork() throws OsError {
    if (work == null) {
      root.makeDirectory(workName, 0700);
      work = root.directory(workName);
    }
    return work;
  }

  /**
   * Keeps what {@link #begin} would discard until the payload is published. The caller closes it.
   */
  public Directory setContentAside() throws IOException {
    Directory opened = openWork();
    opened.makeDirectory(EARLIER, 0700);
    Directory earlier = opened.directory(EARLIER);
    forEachDiscardable(
        name -> {
          earlier.remove(name);
          root.move(name, earlier, name);
        });
    return earlier;
  }

  /** An empty directory for a tree, which cannot resume. The caller closes it. */
  public Directory beginTree() throws IOException {
    Directory opened = begin();
    opened.forEach(
        name -> {
          if (!name.equals(EARLIER)) {
            opened.remove(name);
          }
        });
    ExtendedAttributes.stopInheritance(opened);
    opened.makeDirectory(PAYLOAD, 0700);
    return opened.directory(PAYLOAD);
  }

  @Override
  public void publish() throws IOException {
    Directory opened = Objects.requireNonNull(work);
    opened.move(PAYLOAD, opened, COMPLETE);
    opened.sync();
    finishPublishing(opened);
  }

  private void finishPublishing(Directory opened) throws IOException {
    try (Directory complete = opened.directory(COMPLETE)) {
      for (String name : STORAGE_ENTRIES) {
        if (name.equals(LOST_AND_FOUND) || root.find(name) != null) {
          complete.remove(name);
        }
      }
      complete.forEach(name -> moveToRoot(complete, name));
    }
    receipt.write();
    root.sync();
    root.remove(workName);
    root.sync();
  }

  private void moveToRoot(Directory from, String name) throws IOException {
    if (root.find(name) != null) {
      throw Failure.notEmpty(Names.display(name) + " appeared in the volume while it was filled");
    }
    Stat entry = Objects.requireNonNull(from.find(name));
    int mode = entry.attributes().mode();
    // Moving a directory rewrites its "..", which needs the right to write to it.
    boolean readOnly = entry.type() == Stat.DIRECTORY && (mode & 0200) == 0;
    if (readOnly) {
      from.setMode(name, mode | 0200);
    }
    from.move(name, root, name);
    if (readOnly) {
      root.setMode(name, mode);
    }
  }

  @Override
  public void close() throws IOException {
    try (root) {
      if (work != null) {
        work.close();
      }
    }
  }
}
