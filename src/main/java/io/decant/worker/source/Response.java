package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.worker.status.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An answer whose body has not been read. */
final class Response implements AutoCloseable {
  private static final int MAX_ERROR_BYTES = 16 << 10;
  private static final Duration LONGEST_RETRY_AFTER = Duration.ofHours(1);

  private final HttpURLConnection connection;
  private final int status;
  private @Nullable String error;

  Response(HttpURLConnection connection, int status) {
    this.connection = connection;
    this.status = status;
  }

  HttpURLConnection connection() {
    return connection;
  }

  int status() {
    return status;
  }

  /** Who answered, after any redirects. */
  URL url() {
    return connection.getURL();
  }

  /** Empty if absent. */
  String header(String name) {
    String value = connection.getHeaderField(name);
    return value == null ? "" : value.strip();
  }

  /** Every line of a header that is a list. */
  String headerList(String name) {
    var lines = new ArrayList<String>();
    for (int i = 0; connection.getHeaderField(i) != null; i++) {
      if (name.equalsIgnoreCase(connection.getHeaderFieldKey(i))) {
        lines.add(connection.getHeaderField(i));
      }
    }
    return String.join(", ", lines);
  }

  InputStream body() throws IOException {
    return connection.getInputStream();
  }

  /** A 200, a 206, or the 416 that an empty file gives to a range. */
  boolean hasFile() {
    return status == 200 || status == 206 || status == 416;
  }

  boolean isDenied() {
    return status == 401 || status == 403;
  }

  /** The body of a small document. */
  byte[] document(int maxBytes) throws IOException {
    byte[] bytes = body().readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw Failure.overLimit("%s is larger than %d bytes".formatted(Urls.redact(url()), maxBytes));
    }
    if (bytes.length < connection.getContentLengthLong()) {
      throw new IOException("the body ended early");
    }
    return bytes;
  }

  /** How long the server asks to be left alone, up to an hour. Zero if it does not say. */
  Duration retryAfter() {
    String value = header("Retry-After");
    long seconds =
        value.matches("\\d{1,18}")
            ? Long.parseLong(value)
            : Math.ceilDiv(
                connection.getHeaderFieldDate("Retry-After", 0)
                    - connection.getHeaderFieldDate("Date", System.currentTimeMillis()),
                1000);
    return Duration.ofSeconds(Math.clamp(seconds, 0, LONGEST_RETRY_AFTER.toSeconds()));
  }

  /** An element of the XML in which S3 and its imitators explain an error; empty if absent. */
  String errorElement(String name) {
    if (error == null) {
      try (InputStream text = status < 400 ? body() : connection.getErrorStream()) {
        error = text == null ? "" : new String(text.readNBytes(MAX_ERROR_BYTES), UTF_8);
      } catch (IOException unreadable) {
        error = "";
      }
    }
    Matcher element = Pattern.compile("<" + name + ">([^<]{1,300})</").matcher(error);
    return error.contains("<Error>") && element.find() ? element.group(1).strip() : "";
  }

  Failure asFailure() throws IOException {
    String text = Objects.requireNonNullElse(connection.getResponseMessage(), "");
    String code = errorElement("Code");
    // A message may quote the request's signed query or its access key.
    String message = errorElement("Message").replaceAll("\\?\\S+|\\S*/aws4_request\\S*", "");
    return Failure.retry(
        "HttpError",
        "%s answered %d %s".formatted(Urls.redact(url()), status, text).strip()
            + (code.isEmpty()
                ? ""
                : " (" + code + (message.isEmpty() ? "" : ": " + message) + ")"));
  }

  @Override
  public void close() {
    connection.disconnect();
  }
}
