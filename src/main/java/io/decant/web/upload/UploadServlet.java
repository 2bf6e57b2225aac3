package io.decant.web.upload;

import io.decant.protocol.Report;
import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.upload.Payload;
import io.decant.upload.Refused;
import io.decant.upload.UploadToken;
import io.decant.upload.UploadTokens;
import io.decant.upload.Uploads;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The upload proxy. */
@WebServlet(
    urlPatterns = {"/v1beta1/*", "/v1alpha1/*"},
    asyncSupported = true)
@SuppressWarnings("NullAway.Init")
public class UploadServlet extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final Pattern PATH =
      Pattern.compile("/upload(?<form>-form)?(?<async>-async)?/?|/tus(?:/|$)(?<tus>[^/]*)");
  private static final Pattern RANGE =
      Pattern.compile("(?i)bytes[ =](\\d{1,18})-(\\d{1,18})/(\\d{1,18})");

  /**
   * An asynchronous client hears of no failure once it is answered, so a quick verdict is awaited.
   */
  private static final Duration ASYNC_PATIENCE = Duration.ofSeconds(20);

  @Inject transient UploadTokens tokens;
  @Inject transient Uploads uploads;

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    // A token is no ambient credential, so a page of any origin may send one.
    response.setHeader("Access-Control-Allow-Origin", "*");
    response.setHeader("Access-Control-Allow-Methods", "HEAD, PATCH, POST");
    response.setHeader("Access-Control-Allow-Headers", "Authorization, *");
    response.setHeader("Access-Control-Expose-Headers", "*");
    response.setHeader("Cache-Control", "no-store");
    var exchange = new UploadExchange(request, response);
    try {
      Matcher path = PATH.matcher(Objects.requireNonNullElse(request.getPathInfo(), ""));
      if (!path.matches()) {
        throw new Refused(
            404,
            "Upload to /v1beta1/upload or /v1beta1/upload-form, to either with -async, or to /v1beta1/tus.");
      }
      if (path.group("tus") != null) {
        new TusProtocol(tokens, uploads, exchange).serve(path.group("tus"));
        return;
      }
      switch (request.getMethod()) {
        case "OPTIONS" -> {}
        case "HEAD" -> describe(exchange);
        case "POST" -> accept(exchange, path);
        default -> {
          response.setHeader("Allow", "HEAD, OPTIONS, POST");
          throw new Refused(405, "Send the file with POST.");
        }
      }
    } catch (Refused refused) {
      exchange.answer(refused);
    }
  }

  /** virtctl probes with this request, and needs a 200 whatever state the worker is in. */
  private void describe(UploadExchange exchange) throws IOException {
    UploadToken ticket = tokens.read(exchange.authorization());
    uploads.check(ticket, 503);
    exchange.continueOn(
        uploads,
        ticket,
        _ -> {
          try {
            Position position = uploads.position(ticket, false);
            boolean continuable = position.id().isEmpty() && position.offset() > 0;
            exchange.setNumber(UploadExchange.OFFSET, continuable ? position.offset() : 0);
            exchange.setNumber(
                UploadExchange.LENGTH, continuable ? position.size() : Report.UNKNOWN);
          } catch (Refused notReady) {
            exchange.response().setHeader("Retry-After", "1");
          }
        });
  }

  private void accept(UploadExchange exchange, Matcher path) throws IOException {
    UploadToken ticket = tokens.read(exchange.authorization());
    long length = exchange.request().getContentLengthLong();
    String type = exchange.request().getContentType();
    boolean form = path.group("form") != null;
    Duration patience = path.group("async") != null ? ASYNC_PATIENCE : UploadExchange.SYNC_PATIENCE;
    if (!form && type != null && type.toLowerCase(Locale.ROOT).contains("multipart/form-data")) {
      throw new Refused(400, "This path takes the bare file. Send a form to /v1beta1/upload-form.");
    }
    Part part = partOf(exchange, length);
    if (form && part.offset() > 0) {
      throw new Refused(
          400, "A form must hold the whole file. Send the rest of one to /v1beta1/upload.");
    }
    exchange.continueOn(
        uploads,
        ticket,
        body -> {
          Payload payload =
              form ? Payload.form(body, length, type, part.checksum()) : new Payload(body, part);
          exchange.answer(
              200,
              uploads.send(ticket, payload, patience).filled()
                  ? "The upload is complete."
                  : "The upload is received, and is being converted.");
        });
  }

  /** A 200 must mean that the file is whole, so a request has to reach the file's end. */
  private static Part partOf(UploadExchange exchange, long length) {
    Matcher range = RANGE.matcher(exchange.header("Content-Range").orElse(""));
    long offset = range.matches() ? Long.parseLong(range.group(1)) : 0;
    long size = range.matches() ? Long.parseLong(range.group(3)) : length;
    boolean reachesEnd =
        range.matches()
            ? Long.parseLong(range.group(2)) == size - 1
                && offset < size
                && (length < 0 || length == size - offset)
            : exchange.header("Content-Range").isEmpty();
    if (!reachesEnd
        || !exchange.header(UploadExchange.OFFSET).stream().allMatch(Long.toString(offset)::equals)
        || !exchange.header(UploadExchange.LENGTH).stream().allMatch(Long.toString(size)::equals)) {
      throw new Refused(
          400,
          "The headers say that this is a part of a file. Send the whole file, or all from an offset on with Content-Range, or use /v1beta1/tus.");
    }
    return new Part("", offset, size, size, exchange.checksum(Optional.empty()));
  }
}
