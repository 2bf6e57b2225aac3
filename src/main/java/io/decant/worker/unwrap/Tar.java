package io.decant.worker.unwrap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Journal;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveStructSparse;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.jspecify.annotations.Nullable;

/**
 * A tar archive. Commons Compress parses each entry's headers; the content is read from the source
 * itself, so that it is not copied again and can be skipped or read by ranges.
 */
final class Tar implements Archive {
  private static final int RECORD = 512;

  /** Long names, attributes and the map of a sparse file. */
  private static final int MAX_HEADER_BYTES = 4 * Memory.MIB;

  private static final Pattern PAX_RECORD = Pattern.compile("(\\d{1,7}) ([^=]*)=");
  private static final int TYPE = 156;

  // GNU tar's own types.
  private static final byte LISTED_DIRECTORY = 'D';
  private static final byte VOLUME_LABEL = 'V';
  private static final byte CONTINUED = 'M';

  private final ByteSource file;
  private final SourceStream stream;
  private final int maxEntries;
  private long nextHeader;
  private long headersEnd;
  private int entries;

  /** The name, the link and the pax records are raw. */
  record Item(
      TarArchiveEntry header,
      String name,
      String link,
      Map<String, String> pax,
      TarContent content) {
    boolean isRegular() {
      return !header.isDirectory() && "0\0007S".indexOf(header.getLinkFlag()) >= 0;
    }
  }

  Tar(ByteSource file, int maxEntries, Journal journal) {
    this.file = file;
    this.stream =
        new SourceStream(
            new ByteSource() {
              @Override
              protected int readAt(long ignored, ByteBuffer into) throws IOException {
                int start = into.position();
                journal.fill(into, Tar.this::readAtHeadersEnd);
                headersEnd += into.position() - start;
                return into.position() == start ? -1 : into.position() - start;
              }
            });
    this.maxEntries = maxEntries;
  }

  private void readAtHeadersEnd(ByteBuffer into) throws IOException {
    file.seek(headersEnd);
    if (file.position() < headersEnd || (file.seekable() && headersEnd > file.size())) {
      throw ByteSource.truncated("tar archive");
    }
    file.fill(into);
  }

  /** The oldest format, like a volume's label, has no magic number but only a checksum. */
  static boolean starts(String head) {
    try {
      return head.startsWith("ustar", 257)
          || (head.length() >= RECORD
              && head.substring(148, TYPE).matches(" *[0-7]+[ \0]+")
              && TarUtils.verifyCheckSum(head.substring(0, RECORD).getBytes(ISO_8859_1)));
    } catch (IllegalArgumentException notANumber) {
      return false;
    }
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
    Item item;
    do {
      headersEnd = nextHeader;
      item = stream.<@Nullable Item>parse("tar archive", this::readHeaders);
      if (item != null && ++entries > maxEntries) {
        throw Failure.overLimit("the archive has more than " + maxEntries + " entries");
      }
    } while (item != null && item.header().getLinkFlag() == VOLUME_LABEL);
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
    if (entry.getLinkFlag() == CONTINUED) {
      throw Failure.unsupported("the tar archive is one of several volumes");
    }
    var parts = new ArrayList<TarContent.Part>();
    long stored = headersEnd;
    for (TarArchiveStructSparse part : partsOf(entry)) {
      parts.add(new TarContent.Part(part.getOffset(), part.getNumbytes(), stored));
      stored = Math.addExact(stored, part.getNumbytes());
    }
    nextHeader = Memory.alignUp(Math.addExact(stored, RECORD) - RECORD, RECORD);
    Map<String, String> pax = headers.paxRecords();
    return new Item(
        entry,
        pax.getOrDefault("GNU.sparse.name", pax.getOrDefault("path", entry.getName())),
        pax.getOrDefault("linkpath", entry.getLinkName()),
        pax,
        new TarContent(file, parts, entry.getRealSize()));
  }

  private static List<TarArchiveStructSparse> partsOf(TarArchiveEntry entry) throws IOException {
    return entry.isSparse()
        ? entry.getOrderedSparseHeaders()
        : List.of(
            new TarArchiveStructSparse(
                0,
                entry.isDirectory() && entry.getLinkFlag() != LISTED_DIRECTORY
                    ? 0
                    : entry.getSize()));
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

    /** The parser decodes pax records as UTF-8, which loses bytes that are not. */
    Map<String, String> paxRecords() {
      var records = new TreeMap<String, String>();
      String text = seen.size() > RECORD ? seen.toString(ISO_8859_1) : "";
      for (int at = 0;
          at + RECORD < text.length() && "xXgLK".indexOf(text.charAt(at + TYPE)) >= 0; ) {
        int size =
            (int)
                TarUtils.parseOctalOrBinary(
                    text.substring(at, at + RECORD).getBytes(ISO_8859_1), 124, 12);
        if (Character.toLowerCase(text.charAt(at + TYPE)) == 'x') {
          addRecords(text.substring(at + RECORD, at + RECORD + size), records);
        }
        at += RECORD + (int) Memory.alignUp(size, RECORD);
      }
      return records;
    }

    private static void addRecords(String text, Map<String, String> records) {
      Matcher record = PAX_RECORD.matcher(text);
      for (int at = 0; record.region(at, text.length()).lookingAt(); ) {
        at += Integer.parseInt(record.group(1));
        String value = text.substring(record.end(), at - 1);
        if (!value.isEmpty() || record.group(2).contains(".xattr.")) {
          records.put(record.group(2), value);
        }
      }
    }
  }
}
