package io.decant.worker.unwrap;

import io.decant.worker.format.Formats;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Peeked;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.os.Stat;
import io.decant.worker.status.Failure;
import io.decant.worker.tree.Entry;
import io.decant.worker.tree.TreeWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;

/**
 * Unpacks a tar archive into a tree, keeping modes, times, extended attributes and, if asked,
 * owners.
 */
public final class Extraction {
  private static final int MAX_ENTRIES = 10_000_000;

  /** Their modes and times wait in memory, since any later entry may lie inside them. */
  private static final int MAX_DIRECTORY_BYTES = 48 * Memory.MIB;

  private static final int BYTES_PER_DIRECTORY = 128;

  private final Tar tar;
  private final boolean withOwners;
  private final List<Entry> directories = new ArrayList<>();
  private final ByteBuffer chunk = Memory.allocate(Memory.MIB);
  private long directoryBytes;

  /** Refuses anything but a tar archive. */
  public Extraction(Peeked file, String declaredType, boolean withOwners) throws Failure {
    this.withOwners = withOwners;
    String head = file.headText();
    if (!Tar.starts(head)) {
      String found = Zip.starts(head) ? "a zip archive" : Formats.describe(file, declaredType);
      throw Failure.unsupported(
          "the content type archive needs a tar archive, but the source is " + found);
    }
    this.tar = new Tar(file, MAX_ENTRIES, Journal.unused());
  }

  public void into(TreeWriter tree) throws IOException {
    for (Tar.Item item = tar.next(); item != null; item = tar.next()) {
      add(item, tree);
    }
    // Children come before their parents, which may be losing the right to be searched.
    directories.sort(Comparator.comparing(Entry::path).reversed());
    for (Entry directory : directories) {
      tree.add(directory);
    }
  }

  private void add(Tar.Item item, TreeWriter tree) throws IOException {
    TarArchiveEntry header = item.header();
    if (item.isRegular()) {
      tree.addFile(entry(Entry.Kind.FILE, item), file -> copy(item.content(), file));
    } else if (header.isDirectory()) {
      tree.add(entry(Entry.Kind.DIRECTORY, item));
      directories.add(entry(Entry.Kind.END_OF_DIRECTORY, item));
      directoryBytes += BYTES_PER_DIRECTORY + item.name().length() + item.link().length();
      item.pax().forEach((key, value) -> directoryBytes += key.length() + value.length());
      if (directoryBytes > MAX_DIRECTORY_BYTES) {
        throw Failure.overLimit("the archive has too many directories: " + directories.size());
      }
    } else if (header.isSymbolicLink()) {
      tree.add(entry(Entry.Kind.SYMLINK, item));
    } else if (header.isLink()) {
      tree.add(entry(Entry.Kind.HARD_LINK, item));
    } else if (header.isFIFO()) {
      tree.add(entry(Entry.Kind.FIFO, item));
    } else {
      throw Failure.unsupported(
          "the archive's entry "
              + Names.display(item.name())
              + " is a device or of an unknown type");
    }
  }

  private Entry entry(Entry.Kind kind, Tar.Item item) throws Failure {
    Instant time = item.header().getLastModifiedTime().toInstant();
    Map<String, String> extended = PaxAttributes.of(item, withOwners);
    var attributes =
        new Stat.Attributes(
            PaxAttributes.mode(item, extended),
            (int) item.header().getLongUserId(),
            (int) item.header().getLongGroupId(),
            time.getEpochSecond(),
            time.getNano(),
            extended);
    return new Entry(kind, item.name(), attributes, item.content().size(), item.link());
  }

  private void copy(TarContent content, TreeWriter.Output file) throws IOException {
    for (TarContent.Part part : content.parts()) {
      for (long done = 0; done < part.length(); done += chunk.limit()) {
        content.readPart(
            part,
            done,
            chunk.clear().limit((int) Math.min(chunk.capacity(), part.length() - done)));
        if (!Memory.isZero(chunk.flip())) {
          file.write(part.offset() + done, chunk);
        }
      }
    }
  }
}
