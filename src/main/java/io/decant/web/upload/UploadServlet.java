package io.decant.web.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.upload.Payload;
import io.decant.upload.Refused;
import io.decant.upload.UploadToken;
import io.decant.upload.UploadTokens;
import io.decant.upload.Uploads;
import jakarta.inject.Inject;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The upload proxy. */
@WebServlet(
    urlPatterns = {"/v1beta1/*", "/v1alpha1/*"},
    asyncSupported = true)
@SuppressWarnings("NullAway.Init")
public class UploadServlet extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = Logger.getLogger(UploadServlet.class.getName());
  private static final Pattern PATH = Pattern.compile("/upload(?<form>-form)?(?<async>-async)?/?");

  /**
   * An asynchronous client hears of no failure once it is answered, so a quick verdict is awaited.
   */
  private static final Duration ASYNC_PATIENCE = Duration.ofSeconds(20);

  private static final Duration SYNC_PATIENCE = Duration.ofDays(1);

  /** As {@link Uploads#send}. */
  private interface Sending {
    boolean send(InputStream body) throws InterruptedException;
  }

  @Inject transient UploadTokens tokens;
  @Inject transient Uploads uploads;

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    // A token is no ambient credential, so a page of any origin may send one.
    response.setHeader("Access-Control-Allow-Origin", "*");
    try {
      Matcher path = PATH.matcher(Objects.requireNonNullElse(request.getPathInfo(), ""));
      if (!path.matches()) {
        throw new Refused(
            404, "Upload to /v1beta1/upload or /v1beta1/upload-form, or to either with -async.");
      }
      switch (request.getMethod()) {
        case "OPTIONS" -> {
          response.setHeader("Access-Control-Allow-Methods", "HEAD, POST");
          response.setHeader("Access-Control-Allow-Headers", "Authorization, *");
        }
        case "HEAD" -> uploads.check(tokens.read(request.getHeader("Authorization")));
        case "POST" -> accept(request, response, path);
        default -> {
          response.setHeader("Allow", "HEAD, OPTIONS, POST");
          throw new Refused(405, "Send the file with POST.");
        }
      }
    } catch (Refused refused) {
      answer(response, refused);
    }
  }

  private void accept(HttpServletRequest request, HttpServletResponse response, Matcher path)
      throws IOException {
    UploadToken ticket = tokens.read(request.getHeader("Authorization"));

    long length = request.getContentLengthLong();
    String type = request.getContentType();
    boolean form = path.group("form") != null;
    Duration patience = path.group("async") != null ? ASYNC_PATIENCE : SYNC_PATIENCE;
    if (!form && type != null && type.toLowerCase(Locale.ROOT).contains("multipart/form-data")) {
      throw new Refused(400, "This path takes the bare file. Send a form to /v1beta1/upload-form.");
    }

    requireWholeFile(request, length);
    Sending sending =
        body ->
            uploads.send(
                ticket,
                form ? Payload.form(body, length, type) : Payload.raw(body, length),
                patience);
    AsyncContext exchange = request.startAsync();
    exchange.setTimeout(0);
    try {
      uploads.start(ticket, () -> relay(exchange, response, sending));
    } catch (Refused full) {
      answer(response, full);
      exchange.complete();
    }
  }

  /** A client that continues an upload says so only in a header, and sends the rest as if whole. */
  private static void requireWholeFile(HttpServletRequest request, long length) {
    Map<String, String> whole =
        Map.of(
            "Content-Range",
            "bytes 0-" + (length - 1) + "/" + length,
            "Upload-Offset",
            "0",
            "Upload-Length",
            Long.toString(length));
    whole.forEach(
        (header, value) -> {
          String given = request.getHeader(header);
          if (given != null && !given.strip().equalsIgnoreCase(value)) {
            throw new Refused(
                400,
                "The header "
                    + header
                    + " says that this is a part of a file. An upload cannot be continued: send the whole file.");
          }
        });
  }

  private static void relay(AsyncContext exchange, HttpServletResponse response, Sending sending) {
    try {
      InputStream body = exchange.getRequest().getInputStream();
      try {
        answer(
            response,
            200,
            sending.send(body)
                ? "The upload is complete."
                : "The upload is received, and is being converted.");
      } catch (Refused refused) {
        answer(response, refused);
      } catch (InterruptedException | RuntimeException fault) {
        LOG.log(Level.WARNING, "An upload was not passed on", fault);
        answer(response, 500, "The upload was not passed on; the controller's log has the cause.");
      }
      // The container would otherwise read the rest on one of its own threads.
      body.transferTo(OutputStream.nullOutputStream());
    } catch (IOException gone) {
      LOG.log(Level.FINE, "An upload's client has gone", gone);
    } finally {
      exchange.complete();
    }
  }

  private static void answer(HttpServletResponse response, Refused refused) throws IOException {
    answer(response, refused.status(), String.valueOf(refused.getMessage()));
  }

  private static void answer(HttpServletResponse response, int status, String message)
      throws IOException {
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
