package io.decant.worker.tree;

import io.decant.worker.os.Directory;
import io.decant.worker.os.ExtendedAttributes;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Stat;
import io.decant.worker.sink.Workspace;
import io.decant.worker.status.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Builds a tree in a volume from untrusted entries. Each path is opened one name at a time with
 * links refused, so no entry can reach outside.
 */
public final class TreeWriter implements Closeable {
  private static final int MAX_DEPTH = 256;

  private final Workspace volume;
  private final boolean withOwners;
  private final Directory top;
  private final WriteVerifier verifier;

  /** The directories on the way to the last entry, which the next one mostly shares. */
  private final List<Opened> trail = new ArrayList<>();

  private Stat.@Nullable Attributes rootAttributes;
  private final ByteBuffer chunk = Memory.allocate(Memory.MIB);
  private boolean mayReflink = true;
  private long limit = Long.MAX_VALUE;
  private long used;

  private record Opened(String name, Directory directory) {}

  /** Gives a file its bytes. */
  public interface Content {
    void writeTo(Output file) throws IOException;
  }

  public TreeWriter(Workspace volume, boolean withOwners) throws IOException {
    this.volume = volume;
    this.withOwners = withOwners;
    this.top = volume.beginTree();
    this.verifier = new WriteVerifier(top::syncFilesystem);
  }

  /**
   * For storage that enforces no size. Data counts in whole pages, and each entry as at least one.
   */
  public void limitTo(long bytes) {
    limit = bytes;
  }

  private void count(long bytes) throws IOException {
    used += Memory.alignUp(bytes, Memory.PAGE);
    if (used > limit) {
      top.forEach(top::remove);
      throw Failure.tooSmall("more than ", limit, limit);
    }
  }

  /** Adds anything but a file. A later entry replaces an earlier one of the same name. */
  public void add(Entry entry) throws IOException {
    List<String> names = split(entry.path());
    if (names.isEmpty()) {
      if (entry.kind() == Entry.Kind.END_OF_DIRECTORY) {
        rootAttributes = entry.attributes();
      }
      return;
    }
    verifier.dirtied(Memory.PAGE);
    switch (entry.kind()) {
      case DIRECTORY -> enter(names, entry.path());
      case END_OF_DIRECTORY -> {
        Directory directory = enter(names, entry.path());
        directory.apply(directory, ".", entry.path(), entry.attributes(), withOwners);
      }
      case HARD_LINK -> addHardLink(names, entry);
      case SYMLINK, FIFO -> addSpecial(emptied(names, entry.path()), names.getLast(), entry);
      case FILE -> throw new IllegalArgumentException("a file needs content");
    }
  }

  private void addSpecial(Directory parent, String name, Entry entry) throws IOException {
    count(Memory.PAGE);
    boolean isLink = entry.kind() == Entry.Kind.SYMLINK;
    if (!isLink) {
      parent.makeFifo(name);
    } else if (entry.link().isEmpty() || entry.link().length() > Names.MAX_PATH) {
      throw unsafe(entry.path(), "is a link whose target is empty or too long");
    } else {
      parent.makeSymlink(name, entry.link());
    }
    if (withOwners) {
      parent.setOwner(name, entry.attributes());
    }
    ExtendedAttributes.write(parent, name, entry.path(), entry.attributes().extended());
    if (!isLink) {
      parent.setMode(name, entry.attributes().mode() & 0777);
    }
    parent.setTime(name, entry.attributes());
  }

  private void addHardLink(List<String> names, Entry entry) throws IOException {
    count(Memory.PAGE);
    List<String> existing = split(entry.link());
    if (existing.equals(names)) {
      return;
    }
    Directory holder = parentOf(existing, entry.link());
    Stat found = holder.find(existing.getLast());
    if (found == null || found.type() == Stat.DIRECTORY) {
      throw unsafe(entry.path(), "is a hard link to something that is not an earlier file");
    }
    try (Directory from = holder.directory(".")) {
      emptied(names, entry.path()).makeHardLink(names.getLast(), from, existing.getLast());
    }
  }

  public void addFile(Entry entry, Content content) throws IOException {
    List<String> names = split(entry.path());
    fill(create(names, entry.path()), names, entry, content);
  }

  /** The file starts at its full length, with what the earlier copy had under its path. */
  public void updateFile(Entry entry, EarlierCopy earlier, Content changes) throws IOException {
    List<String> names = split(entry.path());
    Directory parent = emptied(names, entry.path());
    OpenFile file =
        earlier.link(names, entry.attributes(), parent)
            ? parent.openOrCreate(names.getLast())
            : parent.create(names.getLast());
    fill(
        file,
        names,
        entry,
        output -> {
          file.resize(entry.size());
          changes.writeTo(output);
        });
  }

  private void fill(OpenFile file, List<String> names, Entry entry, Content content)
      throws IOException {
    try {
      var output = new Output(file, entry.size());
      content.writeTo(output);
      count(output.written == 0 ? Memory.PAGE : 0);
      if (output.written < entry.size()) {
        file.resize(entry.size());
      }
      file.apply(
          parentOf(names, entry.path()),
          names.getLast(),
          entry.path(),
          entry.attributes(),
          withOwners);
    } finally {
      verifier.finished(file);
    }
    verifier.dirtied(Memory.PAGE);
  }

  private OpenFile create(List<String> names, String path) throws IOException {
    try {
      return parentOf(names, path).create(names.getLast());
    } catch (OsError e) {
      if (!e.is(OsError.EEXIST)) {
        throw e;
      }
      return emptied(names, path).create(names.getLast());
    }
  }

  /** A new file. Whatever is not written stays a hole. */
  public final class Output {
    private final OpenFile file;
    private final long size;
    private long written;

    private Output(OpenFile file, long size) {
      this.file = file;
      this.size = size;
    }

    public OpenFile file() {
      return file;
    }

    /** At most 1 MiB. */
    public void write(long offset, ByteBuffer data) throws IOException {
      if (offset < 0 || offset > size - data.remaining()) {
        throw Failure.corrupt(Names.display(file.name()) + " has data beyond its length");
      }
      count(data.remaining());
      file.write(data, offset);
      written = Math.max(written, offset + data.remaining());
      verifier.wrote(file, offset, data);
    }

    /** By reflink, else through memory, so that there is a checksum to verify. */
    public void copy(OpenFile source, Extents.Visitor copied) throws IOException {
      if (size > 0 && mayReflink) {
        mayReflink = file.reflink(source);
        if (mayReflink) {
          return;
        }
      }
      Extents.forEach(
          source,
          0,
          size,
          Memory.MIB,
          (offset, length) -> {
            write(offset, Extents.read(source, offset, length, chunk));
            copied.extent(offset, length);
          });
    }
  }

  /** Syncs and verifies the tree, and moves it into place. */
  public void commit() throws IOException {
    leave(0);
    verifier.finish();
    Directory root = volume.root();
    if (rootAttributes != null) {
      var missing = new HashMap<>(rootAttributes.extended());
      missing.entrySet().removeAll(ExtendedAttributes.read(root, ".").entrySet());
      // Like the root's mode, its own ACL goes with its owner.
      missing.keySet().removeIf(key -> !withOwners && key.equals(ExtendedAttributes.ACCESS_ACL));
      ExtendedAttributes.write(root, ".", "the root", missing);
    }
    // SMB refuses to rename a folder that is open.
    top.close();
    volume.publish();
    // Otherwise the root keeps the group and mode that let this worker, and later pods, write.
    if (withOwners && rootAttributes != null) {
      root.apply(root, ".", "the root", rootAttributes.with(Map.of()), true);
      root.sync();
    }
  }

  private Directory emptied(List<String> names, String path) throws IOException {
    Directory parent = parentOf(names, path);
    parent.remove(names.getLast());
    return parent;
  }

  private Directory parentOf(List<String> names, String path) throws IOException {
    if (names.isEmpty()) {
      throw unsafe(path, "names the volume itself");
    }
    return enter(names.subList(0, names.size() - 1), path);
  }

  /** Opens the directory at the end of these names, making any that are missing. */
  private Directory enter(List<String> names, String path) throws IOException {
    int shared = 0;
    while (shared < Math.min(names.size(), trail.size())
        && trail.get(shared).name().equals(names.get(shared))) {
      shared++;
    }
    leave(shared);
    Directory current = trail.isEmpty() ? top : trail.getLast().directory();
    for (String name : names.subList(shared, names.size())) {
      count(current.makeDirectory(name, 0755) ? Memory.PAGE : 0);
      try {
        current = current.directory(name);
      } catch (OsError e) {
        boolean notADirectory = e.is(OsError.ELOOP) || e.is(OsError.ENOTDIR);
        throw notADirectory ? unsafe(path, "leads through a link or a file") : e;
      }
      trail.add(new Opened(name, current));
    }
    return current;
  }

  private void leave(int depth) throws IOException {
    while (trail.size() > depth) {
      trail.removeLast().directory().close();
    }
  }

  /** An absolute path is taken from the volume's root, as tar does. */
  private static List<String> split(String path) throws Failure {
    checkLimits(path);
    var names = new ArrayList<String>();
    for (String name : path.split("/", -1)) {
      if (name.equals("..") || name.indexOf('\0') >= 0) {
        throw unsafe(path, "leads out of the volume");
      }
      if (name.length() > 255) {
        throw Failure.overLimit(Names.display(path) + " has a name longer than 255 bytes");
      }
      if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return names;
  }

  static void checkLimits(String path) throws Failure {
    if (path.length() > Names.MAX_PATH
        || (path.length() > MAX_DEPTH && path.split("/", -1).length > MAX_DEPTH)) {
      throw Failure.overLimit(
          "a path is longer than %d bytes or deeper than %d directories: %s"
              .formatted(Names.MAX_PATH, MAX_DEPTH, Names.display(path)));
    }
  }

  private static Failure unsafe(String path, String problem) {
    return Failure.permanent("UnsafePath", "the entry '" + Names.display(path) + "' " + problem);
  }

  @Override
  public void close() throws IOException {
    try (top;
        verifier) {
      leave(0);
    }
  }
}
