package io.decant.e2e.support;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP server in this JVM that pods can reach. Files come with ranges and an ETag. */
public final class FileServer implements AutoCloseable {
  private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");

  private final HttpServer server;
  private final AtomicLong requests = new AtomicLong();
  private final AtomicLong bytesServed = new AtomicLong();

  public FileServer() {
    try {
      server = HttpServer.create(new InetSocketAddress(Cluster.hostAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
    server.start();
  }

  /** Returns the URL. */
  public String serve(String name, byte[] content) {
    return serve(name, file(content));
  }

  public String serve(String name, Path file) {
    return serve(name, exchange -> send(exchange, Files.size(file), Files.newInputStream(file)));
  }

  /** For faults and credentials: the handler may pass the exchange on to {@link #file}. */
  public String serve(String name, HttpHandler handler) {
    server.createContext(
        "/" + name,
        exchange -> {
          requests.incrementAndGet();
          try (exchange) {
            handler.handle(exchange);
          }
        });
    return url(name);
  }

  public HttpHandler file(byte[] content) {
    return exchange -> send(exchange, content.length, new ByteArrayInputStream(content));
  }

  /**
   * Slow enough for a worker to save checkpoints, and it withholds the last quarter until the latch
   * opens.
   */
  public HttpHandler stalling(byte[] content, CountDownLatch rest) {
    return exchange -> {
      Matcher range = RANGE.matcher(String.valueOf(exchange.getRequestHeaders().getFirst("Range")));
      exchange.setStreams(
          null,
          new FilterOutputStream(exchange.getResponseBody()) {
            private long sent = range.matches() ? Long.parseLong(range.group(1)) : 0;

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
              try {
                sent += length;
                var _ =
                    rest.await(
                        sent > content.length / 4 * 3L ? 600_000 : 40, TimeUnit.MILLISECONDS);
              } catch (InterruptedException stopped) {
                throw new InterruptedIOException();
              }
              out.write(bytes, offset, length);
            }
          });
      file(content).handle(exchange);
    };
  }

  /** Answers 404 until something is served under that name. */
  public String url(String name) {
    return "http://%s:%d/%s".formatted(Cluster.hostAddress(), server.getAddress().getPort(), name);
  }

  public long requests() {
    return requests.get();
  }

  public long bytesServed() {
    return bytesServed.get();
  }

  private void send(HttpExchange exchange, long size, InputStream content) throws IOException {
    try (content) {
      var headers = exchange.getResponseHeaders();
      headers.set("Accept-Ranges", "bytes");
      headers.set("ETag", "\"" + size + "\"");
      if (exchange.getRequestMethod().equals("HEAD")) {
        headers.set("Content-Length", Long.toString(size));
        exchange.sendResponseHeaders(200, -1);
        return;
      }
      Matcher range =
          RANGE.matcher(
              Objects.requireNonNullElse(exchange.getRequestHeaders().getFirst("Range"), ""));
      boolean partial = range.matches();
      long start = partial ? Long.parseLong(range.group(1)) : 0;
      long end =
          partial && !range.group(2).isEmpty()
              ? Math.min(size, Long.parseLong(range.group(2)) + 1)
              : size;
      if (partial && start >= end) {
        headers.set("Content-Range", "bytes */" + size);
        exchange.sendResponseHeaders(416, -1);
        return;
      }
      if (partial) {
        headers.set("Content-Range", "bytes %d-%d/%d".formatted(start, end - 1, size));
      }
      exchange.sendResponseHeaders(partial ? 206 : 200, size == 0 ? -1 : end - start);
      content.skipNBytes(start);
      byte[] buffer = new byte[256 << 10];
      for (long left = end - start; left > 0; left -= buffer.length) {
        int count = content.readNBytes(buffer, 0, (int) Math.min(buffer.length, left));
        exchange.getResponseBody().write(buffer, 0, count);
        bytesServed.addAndGet(count);
      }
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
