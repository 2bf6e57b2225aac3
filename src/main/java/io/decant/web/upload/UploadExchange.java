package io.decant.web.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Meta;
import io.decant.upload.Refused;
import io.decant.upload.UploadToken;
import io.decant.upload.Uploads;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One request to the upload proxy, and its answer. */
record UploadExchange(HttpServletRequest request, HttpServletResponse response) {
  static final String OFFSET = "Upload-Offset";
  static final String LENGTH = "Upload-Length";
  static final Duration SYNC_PATIENCE = Duration.ofDays(1);

  private static final Logger LOG = Logger.getLogger(UploadExchange.class.getName());
  private static final Pattern CHECKSUM =
      Pattern.compile(
          "md5:\\p{XDigit}{32}|sha1:\\p{XDigit}{40}|sha256:\\p{XDigit}{64}|sha512:\\p{XDigit}{128}");

  /** Talks to a worker, and answers the client. */
  interface Work {
    void run(InputStream body) throws IOException, InterruptedException;
  }

  Optional<String> header(String name) {
    return Meta.text(request.getHeader(name));
  }

  @Nullable String authorization() {
    return request.getHeader("Authorization");
  }

  /** From the header Decant-Checksum, or else from {@code other}. */
  @Nullable String checksum(Optional<String> other) {
    String checksum =
        header("Decant-Checksum")
            .or(() -> other)
            .map(text -> text.replaceAll("\\s", "").toLowerCase(Locale.ROOT))
            .orElse(null);
    if (checksum != null && !CHECKSUM.matcher(checksum).matches()) {
      throw new Refused(
          400,
          "A checksum must be md5, sha1, sha256 or sha512, a colon and the digest in hexadecimal.");
    }
    return checksum;
  }

  /** Does the work on one of the uploads' own threads. */
  void continueOn(Uploads uploads, UploadToken ticket, Work work) throws IOException {
    AsyncContext async = request.startAsync();
    async.setTimeout(0);
    try {
      uploads.start(ticket, () -> run(async, work));
    } catch (Refused full) {
      answer(full);
      async.complete();
    }
  }

  private void run(AsyncContext async, Work work) {
    try {
      InputStream body = async.getRequest().getInputStream();
      try {
        work.run(body);
      } catch (Refused refused) {
        answer(refused);
      } catch (InterruptedException | RuntimeException fault) {
        LOG.log(Level.WARNING, "An upload was not passed on", fault);
        answer(500, "The upload was not passed on; the controller's log has the cause.");
      }
      // The container would otherwise read the rest on one of its own threads.
      body.transferTo(OutputStream.nullOutputStream());
    } catch (IOException gone) {
      LOG.log(Level.FINE, "An upload's client has gone", gone);
    } finally {
      async.complete();
    }
  }

  /** Leaves the header out if the number is unknown. */
  void setNumber(String header, long number) {
    if (number >= 0) {
      response.setHeader(header, Long.toString(number));
    }
  }

  void answer(Refused refused) throws IOException {
    setNumber(OFFSET, refused.offset());
    answer(refused.status(), String.valueOf(refused.getMessage()));
  }

  void answer(int status, String message) throws IOException {
    byte[] text = (message + "\n").getBytes(UTF_8);
    response.setStatus(status);
    response.setHeader("Connection", "close");
    response.setHeader("X-Content-Type-Options", "nosniff");
    response.setContentType("text/plain;charset=UTF-8");
    // With its length, a client knows that the answer is whole and stops sending.
    response.setContentLength(text.length);
    // Closing sends it now. The server skips a first flush, and would wait for the request's end.
    try (OutputStream out = response.getOutputStream()) {
      out.write(text);
    }
  }
}
