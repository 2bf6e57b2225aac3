package io.decant.worker.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An HTTP server on bare sockets, so that it can break every rule. One request a connection. */
public final class ImageServer implements AutoCloseable {
  private static final Pattern RANGE = Pattern.compile("bytes=(\\d+)-(\\d*)");

  private final ServerSocket listener;
  private final Thread acceptor;
  private final String scheme;
  private final List<Exchange> requests = new CopyOnWriteArrayList<>();
  private volatile Handler handler = exchange -> exchange.reply(404, "");

  /** Answers one request. */
  public interface Handler {
    void handle(Exchange exchange) throws Exception;
  }

  public ImageServer() throws IOException {
    this("127.0.0.1", null);
  }

  /** With an authority, it speaks HTTPS. */
  public ImageServer(String address, TestAuthority authority) throws IOException {
    InetAddress host = InetAddress.getByName(address);
    listener =
        authority == null
            ? new ServerSocket(0, 50, host)
            : authority.serverContext().getServerSocketFactory().createServerSocket(0, 50, host);
    scheme = authority == null ? "http://" : "https://";
    acceptor = Thread.ofPlatform().daemon().start(this::accept);
  }

  public ImageServer answer(Handler next) {
    handler = next;
    return this;
  }

  public String host() {
    return listener.getInetAddress().getHostAddress() + ":" + listener.getLocalPort();
  }

  public String url(String path) {
    return scheme + host() + path;
  }

  public List<Exchange> requests() {
    return List.copyOf(requests);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Thread.ofPlatform().daemon().start(() -> serve(client));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket client) {
    try (client) {
      var exchange = new Exchange(client);
      requests.add(exchange);
      handler.handle(exchange);
    } catch (IOException hungUp) {
      // Clients may leave at any time.
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    try {
      // The port stays open for as long as a thread waits on it.
      acceptor.join();
    } catch (InterruptedException stopped) {
      throw new InterruptedIOException();
    }
  }

  /** A request, and the means to answer it. */
  public static final class Exchange {
    private final Socket socket;
    private final String method;
    private final String target;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Exchange(Socket socket) throws IOException {
      this.socket = socket;
      String[] first = line().split(" ", 3);
      method = first[0];
      target = first[1];
      for (String line = line(); !line.isEmpty(); line = line()) {
        headers.put(
            line.substring(0, line.indexOf(':')), line.substring(line.indexOf(':') + 1).strip());
      }
    }

    private String line() throws IOException {
      var line = new StringBuilder();
      for (int each = socket.getInputStream().read();
          each != '\n';
          each = socket.getInputStream().read()) {
        if (each < '\r') {
          throw new IOException("not HTTP");
        }
        line.append((char) each);
      }
      return line.toString().strip();
    }

    public String method() {
      return method;
    }

    public String target() {
      return target;
    }

    /** Empty if absent. */
    public String header(String name) {
      return headers.getOrDefault(name, "");
    }

    public Socket socket() {
      return socket;
    }

    public String body() throws IOException {
      return new String(
          socket.getInputStream().readNBytes(Integer.parseInt(header("Content-Length"))),
          ISO_8859_1);
    }

    /** Where the range asked for starts. */
    public int start() {
      Matcher range = RANGE.matcher(header("Range"));
      return range.matches() ? Integer.parseInt(range.group(1)) : 0;
    }

    public void head(int status, long length, String... more) throws IOException {
      var text = new StringBuilder("HTTP/1.1 " + status + " Status\r\nConnection: close\r\n");
      text.append(length < 0 ? "" : "Content-Length: " + length + "\r\n");
      List.of(more).forEach(header -> text.append(header).append("\r\n"));
      socket.getOutputStream().write(text.append("\r\n").toString().getBytes(ISO_8859_1));
    }

    public void reply(int status, String body, String... more) throws IOException {
      reply(status, body.getBytes(ISO_8859_1), more);
    }

    public void reply(int status, byte[] body, String... more) throws IOException {
      head(status, body.length, more);
      socket.getOutputStream().write(body);
    }

    /** Serves the range asked for, with an ETag. */
    public void file(byte[] file) throws IOException {
      fileUpTo(file, file.length);
    }

    /** Promises the range asked for, but sends nothing from {@code stop} on. */
    public void fileUpTo(byte[] file, int stop) throws IOException {
      Matcher range = RANGE.matcher(header("Range"));
      int end =
          range.matches() && !range.group(2).isEmpty()
              ? Math.min(file.length, Integer.parseInt(range.group(2)) + 1)
              : file.length;
      head(
          206,
          end - start(),
          "ETag: \"" + Arrays.hashCode(Arrays.copyOf(file, 4096)) + "\"",
          "Content-Range: bytes %d-%d/%d".formatted(start(), end - 1, file.length));
      socket.getOutputStream().write(file, start(), Math.max(0, Math.min(end, stop) - start()));
    }

    /** Holds the connection open in silence until the client leaves. */
    public void hang() throws IOException {
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    }

    /** Passes bytes both ways between the client and another server, as a proxy does. */
    public void relayTo(String hostAndPort, String first) throws IOException {
      URI address = URI.create("http://" + hostAndPort);
      try (var other = new Socket(address.getHost(), address.getPort())) {
        other.getOutputStream().write(first.getBytes(ISO_8859_1));
        Thread.ofPlatform()
            .daemon()
            .start(
                () -> {
                  try (other) {
                    socket.getInputStream().transferTo(other.getOutputStream());
                  } catch (IOException ended) {
                    // The other direction ends too.
                  }
                });
        other.getInputStream().transferTo(socket.getOutputStream());
      }
    }
  }
}
