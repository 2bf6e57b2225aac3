package io.decant.worker.source;

import io.decant.worker.io.ByteSource;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file behind a URL. A broken or silent connection is continued from its offset, and every answer
 * must carry the first one's validator, so two versions are never spliced. Requests stay with the
 * server that a redirect led to, for as long as that answers.
 */
final class HttpSource extends ByteSource {
  private static final Pattern CONTENT_RANGE =
      Pattern.compile("(?i)bytes[ =](\\d{1,18})-(\\d{1,18})/(\\d{1,18}|\\*)");

  /** Reading this much and dropping it is cheaper than another request. */
  private static final long READ_THROUGH = 4L * Memory.MIB;

  /** After a jump the reader may want only a table, so ranges start small and grow. */
  private static final long FIRST_RANGE = 256 << 10;

  private static final int RANGE_GROWTH = 16;
  private static final long WHOLE = 1L << 56;

  /** After this many broken answers in a row, the redirector is asked for another mirror. */
  private static final int MIRROR_FAILURES = 2;

  private final Http http;
  private final Http.Request request;
  private final byte[] chunk = new byte[128 << 10];
  private final String validator;
  private final String modified;
  private final String contentType;
  private final AtomicReference<Mirror> mirror;
  private final boolean immutable;
  private final long size;
  private final boolean ranges;
  private @Nullable Body body;
  private long bodyOffset;
  private long rangeBytes = WHOLE;
  private long partEnd = UNKNOWN;

  /** {@code end} and {@code fileSize} may be {@link #UNKNOWN}. */
  private record Body(Response response, InputStream stream, long end, long fileSize) {}

  /** Who serves the file, and its validator there. */
  private record Mirror(String url, String validator) {}

  /** An {@code immutable} file, such as one that is named by its digest, needs no validator. */
  HttpSource(Http http, Http.Request request, boolean immutable) throws IOException {
    this.http = http;
    this.request = request;
    this.immutable = immutable;
    // Asking for a range shows whether ranges work, whatever the server advertises.
    Body first = accept(http.send(request.with("Range", "bytes=0-")), 0);
    this.validator = validatorOf(first.response());
    this.modified = first.response().header("Last-Modified");
    this.mirror = new AtomicReference<>(mirrorOf(first.response()));
    this.contentType = first.response().header("Content-Type");
    this.size = first.fileSize();
    this.ranges = first.response().status() == 206 && size != UNKNOWN;
  }

  private HttpSource(HttpSource whole, long start, long end) throws IOException {
    this.http = whole.http;
    this.request = whole.request;
    this.immutable = whole.immutable;
    this.validator = whole.validator;
    this.modified = whole.modified;
    this.mirror = whole.mirror;
    this.contentType = whole.contentType;
    this.size = whole.size;
    this.ranges = whole.ranges;
    this.partEnd = end;
    seek(start);
  }

  /** The same version of a seekable file on another connection, for reading just this range. */
  HttpSource part(long start, long end) throws IOException {
    return new HttpSource(this, start, end);
  }

  /** The ETag or else the time of the last change; empty if the server gives neither. */
  String validator() {
    return validator;
  }

  String contentType() {
    return contentType;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public boolean seekable() {
    return ranges && canContinue();
  }

  @Override
  public String version() {
    return seekable() ? size + " " + validator : "";
  }

  private boolean canContinue() {
    return immutable || !validator.isEmpty();
  }

  /** Mirrors of one file may differ in its time, so a strong tag is used alone. */
  private String validatorOf(Response response) {
    String tag = response.header("ETag");
    if (immutable) {
      return "";
    }
    return tag.isEmpty() || tag.startsWith("W/") ? tag + response.header("Last-Modified") : tag;
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    if (size != UNKNOWN && offset >= size) {
      return -1;
    }
    for (int failures = 1; ; failures++) {
      try {
        return readOnce(offset, into, failures > MIRROR_FAILURES);
      } catch (Failure named) {
        throw named;
      } catch (IOException e) {
        close();
        Failure fault = http.networkFault(request.url(), e);
        if (!canContinue()) {
          throw Failure.startAgain(
              fault.getMessage() + "; with no ETag or Last-Modified it cannot be continued");
        }
        http.pauseOrThrow(fault, failures);
      }
    }
  }

  private int readOnce(long offset, ByteBuffer into, boolean leaveMirror) throws IOException {
    Body open = bodyFor(offset, leaveMirror);
    while (bodyOffset < offset) {
      if (readChunk(open, offset - bodyOffset) < 0) {
        throw new IOException("the body ended at byte " + bodyOffset);
      }
    }
    int count = readChunk(open, into.remaining());
    into.put(chunk, 0, Math.max(0, count));
    return count;
  }

  private int readChunk(Body open, long wanted) throws IOException {
    int count = open.stream().read(chunk, 0, (int) Math.min(chunk.length, wanted));
    if (count < 0 && bodyOffset < Math.max(open.end(), size)) {
      throw new IOException(
          "the body ended at byte " + bodyOffset + " of " + Math.max(open.end(), size));
    }
    bodyOffset += Math.max(0, count);
    return count;
  }

  private Body bodyFor(long offset, boolean leaveMirror) throws IOException {
    boolean follows = offset >= bodyOffset && offset - bodyOffset <= READ_THROUGH;
    if (body != null && follows && (body.end() == UNKNOWN || offset < body.end())) {
      return body;
    }
    if (!canContinue()) {
      throw new IOException("the server sent only part of the file");
    }
    close();
    rangeBytes = follows ? Math.min(WHOLE, rangeBytes * RANGE_GROWTH) : FIRST_RANGE;
    long end = partEnd == UNKNOWN ? offset + rangeBytes : partEnd;
    String last = ranges && end < size ? String.valueOf(end - 1) : "";
    Http.Request range = request.with("Range", "bytes=" + offset + "-" + last);
    Mirror known = currentMirror();
    Optional<Response> stayed =
        leaveMirror || known.url().equals(request.url().toString())
            ? Optional.empty()
            : http.sendTo(Urls.parse(known.url()), range);
    Body next = accept(stayed.isPresent() ? stayed.get() : http.send(range), offset);
    boolean resized = size != UNKNOWN && next.fileSize() != UNKNOWN && next.fileSize() != size;
    if (resized || !isSameFile(known, next.response())) {
      close();
      throw Failure.startAgain(Urls.redact(request.url()) + " changed while it was being read");
    }
    mirror.set(mirrorOf(next.response()));
    return next;
  }

  private Mirror currentMirror() {
    return Objects.requireNonNull(mirror.get());
  }

  private Mirror mirrorOf(Response response) {
    return new Mirror(response.url().toString(), validatorOf(response));
  }

  /** Each mirror makes its own ETags, but mirroring keeps a file's time. */
  private boolean isSameFile(Mirror known, Response response) {
    Mirror now = mirrorOf(response);
    boolean moved = !Urls.redact(now.url()).equals(Urls.redact(known.url()));
    return now.validator().equals(known.validator())
        || (moved && !modified.isEmpty() && modified.equals(response.header("Last-Modified")));
  }

  /** Takes an answer that holds {@code offset}; one that ignores the range starts at byte zero. */
  private Body accept(Response response, long offset) throws IOException {
    Matcher range = CONTENT_RANGE.matcher(response.header("Content-Range"));
    if (response.status() == 416) {
      response.close();
      bodyOffset = 0;
      body = new Body(response, InputStream.nullInputStream(), 0, 0);
    } else if (response.status() == 200) {
      long length = response.connection().getContentLengthLong();
      bodyOffset = 0;
      body = new Body(response, response.body(), length, length);
    } else if (range.matches()
        && Long.parseLong(range.group(1)) <= offset
        && Long.parseLong(range.group(2)) >= offset) {
      long total = range.group(3).equals("*") ? UNKNOWN : Long.parseLong(range.group(3));
      bodyOffset = Long.parseLong(range.group(1));
      body = new Body(response, response.body(), Long.parseLong(range.group(2)) + 1, total);
    } else {
      response.close();
      throw Failure.retry(
          "HttpError",
          Urls.redact(request.url()) + " answered with a range that was not asked for");
    }
    return body;
  }

  @Override
  public void close() throws IOException {
    Body open = body;
    body = null;
    if (open != null && bodyOffset == open.end()) {
      // A body that was read to its end leaves its connection free for the next request.
      open.stream().close();
    } else if (open != null) {
      open.response().close();
    }
  }
}
