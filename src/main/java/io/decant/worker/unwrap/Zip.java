package io.decant.worker.unwrap;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.StreamSource;
import io.decant.worker.status.Failure;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.zip.CRC32;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/** A zip archive, read as a stream: by its local headers, and not by the directory at its end. */
final class Zip implements Archive {
  private static final String NAME = "zip archive";
  private static final Set<Integer> METHODS =
      Set.of(
          ZipMethod.STORED.getCode(),
          ZipMethod.DEFLATED.getCode(),
          ZipMethod.ENHANCED_DEFLATED.getCode(),
          ZipMethod.BZIP2.getCode(),
          ZipMethod.ZSTD.getCode(),
          ZipMethod.ZSTD_DEPRECATED.getCode());

  private final SourceStream stream;
  private final PushbackInputStream bytes;
  private final int maxEntries;
  private final long limit;
  private final byte[] chunk = new byte[128 << 10];
  private Parser zip;
  private @Nullable Content current;
  private @Nullable ByteSource decoder;
  private int entries;
  private long expanded;

  Zip(ByteSource file, int maxEntries, long limit) {
    this.stream = new SourceStream(file);
    this.bytes =
        new PushbackInputStream(new BufferedInputStream(stream, 64 << 10), 2 * chunk.length) {
          @Override
          public int available() {
            return 0;
          }
        };
    this.zip = new Parser();
    this.maxEntries = maxEntries;
    this.limit = limit;
  }

  /** An archive that was to be split, but fitted one file, starts with a marker. */
  static boolean starts(String head) {
    return head.startsWith("PK\3\4")
        || head.startsWith("PK00PK\3\4")
        || head.startsWith("PK\7\bPK\3\4")
        || head.startsWith("PK\5\6");
  }

  @Override
  public @Nullable Member nextFile() throws IOException {
    for (Content content = next(); content != null; content = next()) {
      if (!content.entry.isDirectory()) {
        return new Member(content.entry.getName(), content);
      }
    }
    return null;
  }

  private @Nullable Content next() throws IOException {
    Content last = current;
    if (last != null) {
      last.drain();
      close();
      zip = last.unsized == null ? zip : new Parser();
    }
    ZipArchiveEntry entry = stream.<@Nullable ZipArchiveEntry>parse(NAME, zip::getNextEntry);
    // A checksum that follows its data has only now been read. The library never compares it.
    if (last != null && last.unsized == null && last.crc.getValue() != last.entry.getCrc()) {
      throw Failure.corrupt(last.entry.getName() + " in the zip archive fails its checksum");
    }
    if (++entries > maxEntries && entry != null) {
      throw Failure.overLimit("the archive has more than " + maxEntries + " entries");
    }
    current = entry == null ? null : new Content(readable(entry));
    return current;
  }

  private ZipArchiveEntry readable(ZipArchiveEntry entry) throws Failure {
    String problem;
    if (entry.getGeneralPurposeBit().usesEncryption()) {
      problem = "is encrypted";
    } else if (!METHODS.contains(entry.getMethod())) {
      problem = "uses compression method " + entry.getMethod();
    } else if (!isUnsized(entry) && !zip.canReadEntryData(entry)) {
      problem = "does not give its size ahead of its data";
    } else {
      return entry;
    }
    throw Failure.unsupported(
        entry.getName() + " in the zip archive " + problem + ", which is not supported");
  }

  private static boolean isUnsized(ZipArchiveEntry entry) {
    return entry.getGeneralPurposeBit().usesDataDescriptor()
        && entry.getMethod() == ZipMethod.STORED.getCode();
  }

  /** Frees the decoder of the current entry. */
  @Override
  public void close() throws IOException {
    try (var _ = decoder) {
      decoder = null;
    }
  }

  private final class Parser extends ZipArchiveInputStream {
    Parser() {
      super(bytes, UTF_8.name(), true, false, true);
    }

    /** The library's own needs a second binding to libzstd. */
    @Override
    protected InputStream createZstdInputStream(InputStream entry) throws IOException {
      decoder =
          new Decompressed(
              new StreamSource(CloseShieldInputStream.wrap(entry), ByteSource.UNKNOWN),
              Compression.ZSTD,
              new ZstdDecoder(),
              limit);
      return new SourceStream(decoder);
    }

    /** Gives back what it has read beyond the last header. It is of no use afterwards. */
    PushbackInputStream release() throws IOException {
      bytes.unread(in.readNBytes(in.available()));
      return bytes;
    }
  }

  private final class Content extends ByteSource {
    private final @Nullable UnsizedZipEntry unsized;
    private final ZipArchiveEntry entry;
    private final long size;
    private final CRC32 crc = new CRC32();

    Content(ZipArchiveEntry entry) throws IOException {
      this.unsized = isUnsized(entry) ? new UnsizedZipEntry(zip.release()) : null;
      this.entry = entry;
      this.size = Math.max(UNKNOWN, entry.getSize());
    }

    @Override
    protected int readAt(long offset, ByteBuffer into) throws IOException {
      int wanted = Math.min(chunk.length, into.remaining());
      int count =
          stream.parse(
              NAME,
              () -> unsized == null ? zip.read(chunk, 0, wanted) : unsized.read(chunk, wanted));
      if (count < 0) {
        return -1;
      }
      expanded += count;
      if (expanded > limit) {
        throw Failure.overLimit("the zip archive expands to more than " + limit + " bytes");
      }
      crc.update(chunk, 0, count);
      into.put(chunk, 0, count);
      return count;
    }

    @Override
    public long size() {
      return size;
    }
  }
}
