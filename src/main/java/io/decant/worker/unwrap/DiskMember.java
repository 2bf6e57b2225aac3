package io.decant.worker.unwrap;

import io.decant.worker.format.Formats;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Peeked;
import io.decant.worker.io.TransparentWrapper;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The one disk in an archive. That there is no second is certain only once it is finished. */
final class DiskMember extends TransparentWrapper {
  /** Binary files that travel with disks: firmware variables, and what macOS adds. */
  private static final Pattern SIDECAR = Pattern.compile("(?is)\\._.*|\\.DS_Store|.*\\.(nvram|fd)");

  private static final int NAMES_SHOWN = 10;

  private final ByteSource file;
  private final Search search;
  private final String name;

  private DiskMember(ByteSource content, String name, ByteSource file, Search search) {
    super(content);
    this.name = name;
    this.file = file;
    this.search = search;
  }

  /** {@code wanted} is a path or a file name; without it, the content decides. */
  static ByteSource find(ByteSource file, Archive archive, @Nullable String wanted)
      throws IOException {
    var search = new Search(archive, wanted);
    Archive.Member disk = search.first();
    return new DiskMember(
        search.manifest.watch(disk.name(), disk.content()), disk.name(), file, search);
  }

  /** Fails now as {@link #finish} would later. */
  static void requireOne(Archive archive, @Nullable String wanted) throws IOException {
    var search = new Search(archive, wanted);
    search.requireNoOther(search.first().name());
  }

  static String baseName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  @Override
  public void finish() throws IOException {
    drain();
    search.requireNoOther(name);
    search.manifest.verify(name);
    file.finish();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static final class Search {
    private final Archive archive;
    private final @Nullable String wanted;
    private final OvaManifest manifest = new OvaManifest();
    private final List<String> passed = new ArrayList<>();

    Search(Archive archive, @Nullable String wanted) {
      this.archive = archive;
      this.wanted = wanted == null ? null : plain(wanted.strip());
    }

    private static String plain(String path) {
      return path.replaceFirst("^\\.?/", "");
    }

    Archive.Member first() throws IOException {
      Archive.Member disk = next();
      if (disk == null) {
        throw Failure.unsupported(
            "the archive holds no %s; its files are: %s"
                .formatted(
                    wanted == null ? "disk image" : "file named " + wanted,
                    passed.isEmpty() ? "none" : String.join(", ", passed)));
      }
      return disk;
    }

    void requireNoOther(String first) throws IOException {
      var disks = new ArrayList<>(List.of(first));
      for (Archive.Member disk = next();
          disk != null && disks.size() < NAMES_SHOWN;
          disk = next()) {
        disks.add(disk.name());
      }
      if (disks.size() > 1) {
        throw Failure.permanent(
            "SeveralDisks",
            "the archive holds several disks, so one must be selected by name: "
                + String.join(", ", disks));
      }
    }

    private Archive.@Nullable Member next() throws IOException {
      for (Archive.Member each = archive.nextFile(); each != null; each = archive.nextFile()) {
        String path = plain(each.name());
        if (path.equals(wanted) || baseName(path).equals(wanted)) {
          return each;
        }
        if (!manifest.absorb(each)
            && wanted == null
            && !SIDECAR.matcher(baseName(path)).matches()) {
          var content = new Peeked(each.content());
          if (Unwrapper.isWrapped(content) || Formats.couldBeDisk(content)) {
            return new Archive.Member(path, content);
          }
        }
        if (passed.size() < NAMES_SHOWN) {
          passed.add(path);
        }
      }
      return null;
    }
  }
}
