package io.decant.worker.unwrap;

import io.decant.worker.format.Formats;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Peeked;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Looks for a container disk in an image's layers, from the top down. What a layer replaces or
 * whites out is hidden in all below it, as the OCI image specification says.
 */
public final class ImageLayers {
  /** A layer may be a whole operating system. */
  private static final int MAX_ENTRIES = 1_000_000;

  private static final long MAX_BYTES = 4L << 40;
  private static final int MAX_HIDDEN = 10_000;
  private static final String FOLDER = "disk/";
  private static final String WHITEOUT = ".wh.";
  private static final String OPAQUE = ".wh..wh..opq";

  /** Paths with a slash at the end: each hides itself and all that is in it. */
  private final Set<String> hidden = new HashSet<>();

  /** Paths that are directories in an upper layer, and so are no files. */
  private final Set<String> directories = new HashSet<>();

  /** Whether the layers further down can hold no disk any more. */
  public boolean hidesAll() {
    return isHidden(FOLDER);
  }

  /** The first disk below {@code /disk} in the next layer down. Closing it closes the layer. */
  public Optional<ByteSource> diskIn(ByteSource blob, Journal journal) throws IOException {
    var layer = new Unwrapper(blob, MAX_BYTES, journal);
    Optional<ByteSource> disk = Optional.empty();
    try {
      disk = search(layer.decompress(), journal);
      return disk;
    } finally {
      if (disk.isEmpty()) {
        layer.close();
      }
    }
  }

  private Optional<ByteSource> search(Peeked layer, Journal journal) throws IOException {
    var tar = new Tar(layer, MAX_ENTRIES, journal);
    var hides = new HashSet<String>();
    Optional<Failure> instead = Optional.empty();
    for (Tar.Item item = tar.next(); item != null; item = tar.next()) {
      String path = DiskSearch.plain(Names.display(item.name())).replaceFirst("/+$", "");
      String name = Names.baseName(path);
      String folder = Names.folder(path);
      if (!folder.isEmpty() && !folder.startsWith(FOLDER)) {
        continue;
      }
      if (name.startsWith(WHITEOUT)) {
        hides.add(name.equals(OPAQUE) ? folder : folder + name.substring(WHITEOUT.length()) + "/");
      } else if (item.header().isDirectory()) {
        directories.add(path);
      } else if (!isHidden(path + "/") && !directories.contains(path)) {
        hides.add(path + "/");
        if (!folder.isEmpty() && item.isRegular()) {
          var content = new Peeked(item.content(), journal);
          if (DiskSearch.couldHoldDisk(path, content)) {
            return Optional.of(new Enclosed(content, layer::finish, tar, layer));
          }
          instead =
              content.size() < Memory.MIB
                  ? instead
                  : Optional.of(unusable(path, Formats.describe(content, "")));
        } else if (!folder.isEmpty()) {
          instead = Optional.of(unusable(path, "a link or a special file"));
        }
      }
      if (hides.size() + hidden.size() + directories.size() > MAX_HIDDEN) {
        throw Failure.overLimit("the image has more than " + MAX_HIDDEN + " entries in /disk");
      }
    }
    layer.finish();
    // It was probably meant to take the place of any disk further down.
    if (instead.isPresent()) {
      throw instead.get();
    }
    hidden.addAll(hides);
    return Optional.empty();
  }

  private static Failure unusable(String path, String what) {
    return Formats.notADisk("/" + path + " in the container image", what);
  }

  private boolean isHidden(String path) {
    return hidden.stream().anyMatch(path::startsWith);
  }
}
