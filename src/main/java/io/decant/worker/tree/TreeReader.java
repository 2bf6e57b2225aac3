package io.decant.worker.tree;

import io.decant.worker.io.Mixer;
import io.decant.worker.os.Descriptor;
import io.decant.worker.os.Directory;
import io.decant.worker.os.ExtendedAttributes;
import io.decant.worker.os.Names;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Stat;
import io.decant.worker.sink.Workspace;
import io.decant.worker.status.Failure;
import io.decant.worker.tree.Entry.Kind;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Walks a volume, but for its storage's own entries and any sockets, which mean nothing in a copy.
 */
public final class TreeReader {
  /** Receives the entries, each directory before its content. */
  public interface Visitor {
    void entry(Entry entry) throws IOException;

    void file(Entry entry, OpenFile content) throws IOException;
  }

  private interface Step {
    void at(Directory parent, String name, String path, Stat stat) throws IOException;
  }

  private record Linked(String path, int unseen) {}

  private final Directory root;

  /** With {@code noserverino}, SMB's client makes up a new number when it looks a name up again. */
  private final boolean stableInodes;

  /** Only files with links still to come, which keeps it small. */
  private final Map<Long, Linked> linkedByInode = new HashMap<>();

  private long bytes;
  private long fingerprint;

  /**
   * A tree at one time.
   *
   * @param bytes the sum of the files' lengths
   * @param fingerprint of every entry's path, inode, size and times
   */
  public record Survey(long bytes, long fingerprint) {}

  public TreeReader(Directory root) {
    this.root = root;
    this.stableInodes = !root.isOnSmb();
  }

  public Survey survey() throws IOException {
    bytes = 0;
    fingerprint = fingerprintOf("", root.stat());
    linkedByInode.clear();
    try {
      forEach(root, "", this::survey);
    } catch (OsError e) {
      boolean moved = e.is(OsError.ENOENT) || e.is(OsError.ENOTDIR) || e.is(OsError.ELOOP);
      throw moved ? Failure.cloneSourceChanged(Failure.describe(e)) : e;
    }
    linkedByInode.clear();
    return new Survey(bytes, fingerprint);
  }

  private void survey(Directory parent, String name, String path, Stat stat) throws IOException {
    fingerprint += fingerprintOf(path, stat);
    if (stat.type() == Stat.DIRECTORY) {
      try (Directory inside = readable(path, () -> parent.directory(name))) {
        forEach(inside, path + "/", this::survey);
      }
    } else if (stat.type() == Stat.REGULAR && earlierLink(path, stat).isEmpty()) {
      bytes += stat.size();
    }
  }

  private long fingerprintOf(String path, Stat stat) {
    long mixed = Mixer.mix(path.hashCode());
    mixed = Mixer.mix(mixed + (stableInodes ? stat.inode() : 0));
    mixed = Mixer.mix(mixed + stat.size());
    mixed = Mixer.mix(mixed + stat.attributes().modifiedSeconds());
    mixed = Mixer.mix(mixed + stat.attributes().modifiedNanos());
    mixed = Mixer.mix(mixed + stat.changed().seconds());
    return Mixer.mix(mixed + stat.changed().nanos());
  }

  /** Gives every entry, and then fails unless the tree is still as it was surveyed. */
  public void read(Survey before, Visitor visitor) throws IOException {
    ClockTick.await(root.stat());
    try {
      read(root, "", visitor);
    } catch (OsError e) {
      // An entry that was removed or replaced can fail in many ways.
      requireUnchanged(before);
      throw e;
    }
    visitor.entry(
        new Entry(Kind.END_OF_DIRECTORY, "", attributesOf(root, ".", root.stat()), 0, ""));
    requireUnchanged(before);
  }

  private void requireUnchanged(Survey before) throws IOException {
    if (!survey().equals(before)) {
      throw Failure.cloneSourceChanged("files were changed, added, removed or renamed");
    }
  }

  private void read(Directory directory, String prefix, Visitor visitor) throws IOException {
    forEach(
        directory, prefix, (parent, name, path, stat) -> read(parent, name, path, stat, visitor));
  }

  private void read(Directory parent, String name, String path, Stat stat, Visitor visitor)
      throws IOException {
    String earlier = stat.type() == Stat.DIRECTORY ? "" : earlierLink(path, stat);
    if (!earlier.isEmpty()) {
      visitor.entry(new Entry(Kind.HARD_LINK, path, stat.attributes(), 0, earlier));
      return;
    }
    Stat.Attributes attributes = attributesOf(parent, name, stat);
    switch (stat.type()) {
      case Stat.DIRECTORY -> {
        try (Directory inside = readable(path, () -> parent.directory(name))) {
          visitor.entry(new Entry(Kind.DIRECTORY, path, stat.attributes(), 0, ""));
          read(inside, path + "/", visitor);
          visitor.entry(new Entry(Kind.END_OF_DIRECTORY, path, attributes, 0, ""));
        }
      }
      case Stat.REGULAR -> {
        try (OpenFile content = readable(path, () -> parent.read(name))) {
          visitor.file(new Entry(Kind.FILE, path, attributes, stat.size(), ""), content);
        }
      }
      case Stat.SYMLINK ->
          visitor.entry(new Entry(Kind.SYMLINK, path, attributes, 0, parent.readSymlink(name)));
      case Stat.FIFO -> visitor.entry(new Entry(Kind.FIFO, path, attributes, 0, ""));
      default ->
          throw Failure.permanent(
              "UnreadableFile", Names.display(path) + " is a device, which cannot be cloned");
    }
  }

  /** With the extended attributes. */
  public static Stat.Attributes attributesOf(Directory parent, String name, Stat stat)
      throws IOException {
    return stat.attributes()
        .with(readable(parent.name() + "/" + name, () -> ExtendedAttributes.read(parent, name)));
  }

  /** The path under which this file was seen before, or empty. */
  private String earlierLink(String path, Stat stat) {
    if (stat.links() < 2) {
      return "";
    }
    Linked first = linkedByInode.remove(stat.inode());
    int unseen = (first == null ? stat.links() : first.unseen()) - 1;
    if (unseen > 0) {
      linkedByInode.put(stat.inode(), new Linked(first == null ? path : first.path(), unseen));
    }
    return first == null ? "" : first.path();
  }

  private static void forEach(Directory directory, String prefix, Step step) throws IOException {
    try {
      directory.forEach(
          name -> {
            String path = prefix + name;
            if (Workspace.belongsToStorage(path)) {
              return;
            }
            TreeWriter.checkLimits(path);
            Stat stat = directory.find(name);
            if (stat == null) {
              throw Failure.cloneSourceChanged(Names.display(path) + " vanished");
            }
            if (stat.type() != Stat.SOCKET) {
              step.at(directory, name, path, stat);
            }
          });
    } catch (OsError e) {
      // A directory that may be listed but not searched fails here.
      boolean ours = e.isDenied() && Failure.describe(e).contains(Names.display(directory.name()));
      throw ours ? unreadable(prefix, e) : e;
    }
  }

  /** Opens something in the source. */
  public interface Opener<T extends @Nullable Object> {
    T open() throws IOException;
  }

  /** Turns a refusal into a failure that names the file. */
  public static <T extends @Nullable Object> T readable(String path, Opener<T> opener)
      throws IOException {
    try {
      return opener.open();
    } catch (OsError e) {
      throw e.isDenied() ? unreadable(path, e) : e;
    }
  }

  private static Failure unreadable(String path, OsError cause) {
    Failure failure =
        Failure.permanent(
            "UnreadableFile",
            "the worker, uid %d, may not read %s in the source; a clone that preserves ownership can"
                .formatted(Descriptor.uid(), Names.display(path)));
    failure.initCause(cause);
    return failure;
  }
}
