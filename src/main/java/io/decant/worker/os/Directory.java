package io.decant.worker.os;

import static io.decant.worker.os.Native.Library.C;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An open directory. Every method takes one raw name, not a path, and follows no link, so whatever
 * is reached from here is inside it.
 */
public final class Directory extends Descriptor {
  private static final int NOFOLLOW_LINK = 0x100;
  private static final int REMOVE_DIRECTORY = 0x200;
  private static final int WRITE_AND_SEARCH = 3;
  private static final long MOST_FREE = 1L << 60;
  private static final int UNNAMED = 0x400000;
  private static final int LISTING_BYTES = 32 << 10;

  private static final Native GETDENTS = C.function("getdents64");
  private static final Native MKDIRAT = C.function("mkdirat");
  private static final Native MKFIFOAT = C.function("mkfifoat");
  private static final Native SYMLINKAT = C.function("symlinkat");
  private static final Native READLINKAT = C.function("readlinkat");
  private static final Native LINKAT = C.function("linkat");
  private static final Native UNLINKAT = C.function("unlinkat");
  private static final Native RENAMEAT = C.function("renameat");
  private static final Native FCHMODAT = C.function("fchmodat");
  private static final Native FCHOWNAT = C.function("fchownat");
  private static final Native UTIMENSAT = C.function("utimensat");
  private static final Native FACCESSAT = C.function("faccessat");
  private static final Native SYNCFS = C.function("syncfs");
  private static final Native FSTATVFS = C.function("fstatvfs");
  private static final Native FGETXATTR = C.function("fgetxattr");
  private static final Native FSETXATTR = C.function("fsetxattr");

  // Offsets in struct statvfs.
  private static final int BLOCK_SIZE = 8;
  private static final int AVAILABLE_BLOCKS = 32;
  private static final int INODES = 40;
  private static final int AVAILABLE_INODES = 56;

  private static final ThreadLocal<ByteBuffer> RESULT =
      ThreadLocal.withInitial(() -> Memory.struct(LISTING_BYTES));

  /** Receives a directory's names. */
  public interface Visitor {
    void visit(String name) throws IOException;
  }

  private Directory(int fd, String name) {
    super(fd, name);
  }

  /** Opens a path that the worker was given. */
  public static Directory at(String path) throws OsError {
    String raw = Names.raw(path);
    return new Directory(open(CURRENT_DIRECTORY, raw, DIRECTORY, raw), raw);
  }

  public Directory directory(String name) throws OsError {
    return new Directory(open(fd(), name, DIRECTORY | NOFOLLOW, path(name)), path(name));
  }

  public OpenFile read(String name) throws OsError {
    return file(name, NONBLOCK);
  }

  public OpenFile create(String name) throws OsError {
    return file(name, READ_WRITE | CREATE | EXCLUSIVE);
  }

  /** A file that goes when it is closed. Empty if the filesystem cannot make one. */
  public Optional<OpenFile> createUnnamed() {
    try {
      return Optional.of(file(".", READ_WRITE | DIRECTORY | UNNAMED));
    } catch (OsError unsupported) {
      return Optional.empty();
    }
  }

  public OpenFile openOrCreate(String name) throws OsError {
    return file(name, READ_WRITE | CREATE);
  }

  private OpenFile file(String name, int flags) throws OsError {
    return new OpenFile(open(fd(), name, flags | NOFOLLOW, path(name)), path(name));
  }

  public @Nullable Stat find(String name) throws OsError {
    return Stat.find(fd(), name, path(name));
  }

  /** Visits the names a batch at a time, so a huge directory needs little memory. */
  public void forEach(Visitor visitor) throws IOException {
    try (var listing = new Directory(open(fd(), ".", DIRECTORY, name()), name())) {
      for (var batch = listing.nextBatch(); batch != null; batch = listing.nextBatch()) {
        for (String name : batch) {
          visitor.visit(name);
        }
      }
    }
  }

  private @Nullable List<String> nextBatch() throws OsError {
    ByteBuffer entries = RESULT.get();
    long length = check(GETDENTS.call(fd(), Memory.address(entries), LISTING_BYTES), "list");
    var names = new ArrayList<String>();
    for (int at = 0; at < length; at += entries.getShort(at + 16)) {
      int end = at + 19;
      while (entries.get(end) != 0) {
        end++;
      }
      String name = Names.read(entries, at + 19, end - at - 19);
      if (!name.equals(".") && !name.equals("..")) {
        names.add(name);
      }
    }
    return length == 0 ? null : names;
  }

  /** False if the name is taken. */
  public boolean makeDirectory(String name, int mode) throws OsError {
    int result = MKDIRAT.callInt(fd(), Names.first(name), mode);
    if (result < 0 && Native.errno() == OsError.EEXIST) {
      return false;
    }
    check(result, "create", name);
    return true;
  }

  public void makeFifo(String name) throws OsError {
    check(MKFIFOAT.callInt(fd(), Names.first(name), 0600), "create", name);
  }

  public void makeSymlink(String name, String target) throws OsError {
    check(SYMLINKAT.callInt(Names.first(target), fd(), Names.second(name)), "create", name);
  }

  public void makeHardLink(String name, Directory in, String existing) throws OsError {
    check(
        LINKAT.callInt(in.fd(), Names.first(existing), fd(), Names.second(name), 0), "link", name);
  }

  public String readSymlink(String name) throws OsError {
    ByteBuffer target = RESULT.get();
    long length = READLINKAT.call(fd(), Names.first(name), Memory.address(target), Names.MAX_PATH);
    return Names.read(target, 0, (int) check(length, "read", name));
  }

  public void move(String name, Directory to, String newName) throws OsError {
    check(RENAMEAT.callInt(fd(), Names.first(name), to.fd(), Names.second(newName)), "move", name);
  }

  /** Removes the entry, if there is one, and everything below it. */
  public void remove(String name) throws IOException {
    Stat entry = find(name);
    if (entry == null) {
      return;
    }
    boolean isDirectory = entry.type() == Stat.DIRECTORY;
    if (isDirectory) {
      // Its owner may have made it read-only. If this is refused, the next call says why.
      FCHMODAT.call(fd(), Names.first(name), entry.attributes().mode() | 0700, 0);
      try (Directory inside = directory(name)) {
        inside.forEach(inside::remove);
      }
    }
    int flags = isDirectory ? REMOVE_DIRECTORY : 0;
    check(UNLINKAT.callInt(fd(), Names.first(name), flags), "remove", name);
  }

  /** Only for an entry that is known not to be a link. */
  public void setMode(String name, int mode) throws OsError {
    check(FCHMODAT.callInt(fd(), Names.first(name), mode, 0), "set the mode of", name);
  }

  public void setOwner(String name, Stat.Attributes from) throws OsError {
    int result = FCHOWNAT.callInt(fd(), Names.first(name), from.uid(), from.gid(), NOFOLLOW_LINK);
    check(result, "set the owner of", name);
  }

  public void setTime(String name, Stat.Attributes from) throws OsError {
    int result = UTIMENSAT.callInt(fd(), Names.first(name), times(from), NOFOLLOW_LINK);
    checkAsOwner(result, "set the time of", path(name));
  }

  /** False if permissions or the mount forbid it. Throws if the filesystem itself has failed. */
  public boolean isWritable() throws IOException {
    if (FACCESSAT.callInt(fd(), Names.first("."), WRITE_AND_SEARCH, 0) == 0) {
      return true;
    }
    OsError refusal = OsError.last("write to", name());
    if (refusal.is(OsError.EROFS) ? MountTable.isReadWrite(this) : refusal.isDamage()) {
      throw refusal;
    }
    return false;
  }

  public void syncFilesystem() throws OsError {
    check(SYNCFS.callInt(fd()), "sync");
  }

  /** Elastic filesystems claim 8 EiB, to which nothing could be added. */
  public long freeBytes() throws OsError {
    ByteBuffer statvfs = statvfs();
    long block = Math.max(1, statvfs.getLong(BLOCK_SIZE));
    long blocks = statvfs.getLong(AVAILABLE_BLOCKS);
    return Long.compareUnsigned(blocks, MOST_FREE / block) > 0 ? MOST_FREE : block * blocks;
  }

  /** False on a filesystem that does not count them. */
  public boolean isOutOfInodes() throws OsError {
    ByteBuffer statvfs = statvfs();
    return statvfs.getLong(INODES) > 0 && statvfs.getLong(AVAILABLE_INODES) == 0;
  }

  private ByteBuffer statvfs() throws OsError {
    ByteBuffer statvfs = RESULT.get();
    check(FSTATVFS.callInt(fd(), Memory.address(statvfs)), "measure");
    return statvfs;
  }

  /** An extended attribute; empty if it is absent or the filesystem has none. */
  public String attribute(String key) {
    ByteBuffer value = RESULT.get();
    long length = FGETXATTR.call(fd(), Names.first(key), Memory.address(value), Names.MAX_PATH);
    return Names.read(value, 0, (int) Math.max(0, length));
  }

  /** Sets an extended attribute where the filesystem allows it. */
  public void offerAttribute(String key, String value) {
    int length = Math.min(value.length(), Names.MAX_PATH);
    FSETXATTR.call(fd(), Names.first(key), Names.second(value), length, 0);
  }

  private long check(long result, String verb, String name) throws OsError {
    return result < 0 ? OsError.check(result, verb, path(name)) : result;
  }

  private String path(String name) {
    return name() + "/" + name;
  }
}
