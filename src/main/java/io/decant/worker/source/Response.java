package io.decant.worker.source;

import io.decant.worker.status.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;

/** An answer whose body has not been read. */
record Response(HttpURLConnection connection, int status) implements AutoCloseable {
  /** Empty if absent. */
  String header(String name) {
    String value = connection.getHeaderField(name);
    return value == null ? "" : value.strip();
  }

  InputStream body() throws IOException {
    return connection.getInputStream();
  }

  boolean isDenied() {
    return status == 401 || status == 403;
  }

  /** The body of a small document. */
  byte[] document(int maxBytes) throws IOException {
    byte[] bytes = body().readNBytes(maxBytes + 1);
    if (bytes.length > maxBytes) {
      throw Failure.overLimit(
          "%s is larger than %d bytes".formatted(Urls.redact(connection.getURL()), maxBytes));
    }
    if (bytes.length < connection.getContentLengthLong()) {
      throw new IOException("the body ended early");
    }
    return bytes;
  }

  Failure asFailure() throws IOException {
    String text = connection.getResponseMessage();
    return Failure.retry(
        "HttpError",
        "%s answered %d %s"
            .formatted(Urls.redact(connection.getURL()), status, text == null ? "" : text)
            .strip());
  }

  @Override
  public void close() {
    connection.disconnect();
  }
}
