package io.decant.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/**
 * Relays TCP with a round trip of 50 ms, since not every kernel has netem. As on such a link, a
 * connection has only a window's worth of bytes on their way. Slow start and loss are left out.
 */
final class DelayedLink implements AutoCloseable {
  private static final long ONE_WAY_NANOS = 25_000_000;
  private static final int PIECE = 256 << 10;

  /** Linux's largest send buffer, by default. */
  private static final int WINDOW = 4 << 20;

  private record Piece(ByteBuffer bytes, long due) {}

  private final ServerSocketChannel listener;
  private final InetSocketAddress server;

  DelayedLink(URI url) {
    server = new InetSocketAddress(url.getHost(), url.getPort());
    try {
      listener = ServerSocketChannel.open().bind(new InetSocketAddress(url.getHost(), 0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    start(this::accept);
  }

  String url(String path) {
    return "http://%s:%d/%s"
        .formatted(server.getHostString(), listener.socket().getLocalPort(), path);
  }

  private Void accept() throws IOException {
    while (true) {
      SocketChannel client = listener.accept();
      SocketChannel origin = SocketChannel.open(server);
      // The client would have waited a round trip for its connection.
      relay(client, origin, 2 * ONE_WAY_NANOS);
      relay(origin, client, 0);
    }
  }

  /** A buffer returns to the reader when its acknowledgement would. */
  private static void relay(SocketChannel from, SocketChannel to, long firstDelay) {
    BlockingQueue<Piece> free = new LinkedBlockingQueue<>();
    BlockingQueue<Piece> sent = new LinkedBlockingQueue<>();
    for (int bytes = 0; bytes < WINDOW; bytes += PIECE) {
      free.add(new Piece(ByteBuffer.allocateDirect(PIECE), System.nanoTime() + firstDelay));
    }
    start(
        () -> {
          try {
            for (ByteBuffer bytes = whenDue(free).clear();
                from.read(bytes) >= 0;
                bytes = whenDue(free).clear()) {
              sent.add(new Piece(bytes.flip(), System.nanoTime() + ONE_WAY_NANOS));
            }
          } finally {
            sent.add(new Piece(ByteBuffer.allocate(0), 0));
          }
          return null;
        });
    start(
        () -> {
          try (from;
              to) {
            for (ByteBuffer bytes = whenDue(sent); bytes.hasRemaining(); bytes = whenDue(sent)) {
              to.write(bytes);
              free.add(new Piece(bytes, System.nanoTime() + ONE_WAY_NANOS));
            }
          } finally {
            free.add(new Piece(ByteBuffer.allocate(1), 0));
          }
          return null;
        });
  }

  private static ByteBuffer whenDue(BlockingQueue<Piece> queue) throws InterruptedException {
    Piece next = queue.take();
    TimeUnit.NANOSECONDS.sleep(next.due() - System.nanoTime());
    return next.bytes();
  }

  /** The task ends with its connection. */
  private static void start(Callable<Void> task) {
    Thread.ofPlatform().daemon().start(new FutureTask<>(task));
  }

  @Override
  public void close() {
    try {
      listener.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
