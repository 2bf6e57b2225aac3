package io.decant.worker.unwrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.decant.worker.io.ByteSource;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveStructSparse;
import org.jspecify.annotations.Nullable;

/**
 * A tar archive. Commons Compress parses each entry's headers; the content is read from the source
 * itself, so that it is not copied again and can be skipped or read by ranges.
 */
final class Tar implements Archive {
  private static final int RECORD = 512;

  /** Long names, attributes and the map of a sparse file. */
  private static final int MAX_HEADER_BYTES = 4 * Memory.MIB;

  private static final Pattern PAX_NAME =
      Pattern.compile("(?<=[\\x00\\n])(\\d{1,7}) (?:path|GNU.sparse.name)=");
  private static final Pattern PAX_LINK = Pattern.compile("(?<=[\\x00\\n])(\\d{1,7}) linkpath=");

  private final ByteSource file;
  private final SourceStream stream;
  private final int maxEntries;
  private long nextHeader;
  private int entries;

  /** The name and link are raw. */
  record Item(TarArchiveEntry header, String name, String link, TarContent content) {
    boolean isRegular() {
      return !header.isDirectory() && "0\0007S".indexOf(header.getLinkFlag()) >= 0;
    }
  }

  Tar(ByteSource file, int maxEntries) {
    this.file = file;
    this.stream = new SourceStream(file);
    this.maxEntries = maxEntries;
  }

  static boolean starts(String head) {
    return head.startsWith("ustar", 257);
  }

  @Override
  public @Nullable Member nextFile() throws IOException {
    for (Item item = next(); item != null; item = next()) {
      if (item.isRegular()) {
        return new Member(Names.display(item.name()), item.content());
      }
    }
    return null;
  }

  /** Null at the end. */
  @Nullable Item next() throws IOException {
    file.seek(nextHeader);
    if (file.position() < nextHeader || (file.seekable() && nextHeader > file.size())) {
      throw ByteSource.truncated("tar archive");
    }
    Item item = stream.<@Nullable Item>parse("tar archive", this::readHeaders);
    if (item != null && ++entries > maxEntries) {
      throw Failure.overLimit("the archive has more than " + maxEntries + " entries");
    }
    return item;
  }

  private @Nullable Item readHeaders() throws IOException {
    var headers = new Headers();
    TarArchiveEntry entry =
        new TarArchiveInputStream(headers, RECORD, ISO_8859_1.name()).getNextEntry();
    if (entry == null) {
      if (headers.seen.size() % RECORD != 0) {
        throw ByteSource.truncated("tar archive");
      }
      return null;
    }
    if (!entry.isCheckSumOK()) {
      throw Failure.corrupt("a header in the tar archive fails its checksum");
    }
    var parts = new ArrayList<TarContent.Part>();
    long stored = file.position();
    for (TarArchiveStructSparse part : partsOf(entry)) {
      parts.add(new TarContent.Part(part.getOffset(), part.getNumbytes(), stored));
      stored = Math.addExact(stored, part.getNumbytes());
    }
    nextHeader = Memory.alignUp(Math.addExact(stored, RECORD) - RECORD, RECORD);
    return new Item(
        entry,
        headers.raw(entry.getName(), PAX_NAME),
        headers.raw(entry.getLinkName(), PAX_LINK),
        new TarContent(file, parts, entry.getRealSize()));
  }

  private static List<TarArchiveStructSparse> partsOf(TarArchiveEntry entry) throws IOException {
    return entry.isSparse()
        ? entry.getOrderedSparseHeaders()
        : List.of(new TarArchiveStructSparse(0, entry.isDirectory() ? 0 : entry.getSize()));
  }

  /** Keeps what the parser reads for one entry, up to the limit. */
  private final class Headers extends InputStream {
    private final ByteArrayOutputStream seen = new ByteArrayOutputStream(RECORD);

    @Override
    public int read() throws IOException {
      var one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = stream.read(into, offset, length);
      seen.write(into, offset, Math.max(0, count));
      if (seen.size() > MAX_HEADER_BYTES) {
        throw Failure.overLimit("an entry of the tar archive has more than 4 MiB of headers");
      }
      return count;
    }

    /** The parser decodes a name from a pax header as UTF-8, which loses bytes that are not. */
    String raw(String name, Pattern paxRecord) {
      if (name.length() == Names.raw(name).length() && !name.contains("?")) {
        return name;
      }
      String text = seen.toString(ISO_8859_1);
      Matcher found = paxRecord.matcher(text);
      if (!found.find()) {
        return name;
      }
      long end = found.start() + Long.parseLong(found.group(1)) - 1;
      return text.substring(found.end(), Math.clamp(end, found.end(), text.length()));
    }
  }
}
