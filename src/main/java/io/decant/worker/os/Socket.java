package io.decant.worker.os;

import static io.decant.worker.os.Native.Library.C;

import java.io.Closeable;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/** A TCP socket. OpenSSL needs its descriptor, which the JDK's sockets keep to themselves. */
public final class Socket implements Closeable {
  private static final int IPV4 = 2;
  private static final int IPV6 = 10;
  private static final int STREAM = 1 | 0x80000;
  private static final int LEVEL_SOCKET = 1;
  private static final int LEVEL_TCP = 6;
  private static final int LEVEL_IPV6 = 41;
  private static final int REUSE_ADDRESS = 2;
  private static final int RECEIVE_TIMEOUT = 20;
  private static final int SEND_TIMEOUT = 21;
  private static final int NO_DELAY = 1;
  private static final int IPV6_ONLY = 26;
  private static final int BACKLOG = 64;

  private static final Native SOCKET = C.function("socket");
  private static final Native SETSOCKOPT = C.function("setsockopt");
  private static final Native BIND = C.function("bind");
  private static final Native LISTEN = C.function("listen");
  private static final Native ACCEPT = C.function("accept");
  private static final Native CONNECT = C.function("connect");
  private static final Native POLL = C.function("poll");
  private static final Native SHUTDOWN = C.function("shutdown");
  private static final Native CLOSE = C.function("close");

  private final ByteBuffer argument = Memory.struct(32);
  private int fd;

  private Socket(int fd) {
    this.fd = fd;
  }

  /** Listens on every address, of both families where the node has IPv6. */
  public static Socket listen(int port) throws OsError {
    int dual = SOCKET.callInt(IPV6, STREAM, 0);
    var socket = dual >= 0 ? new Socket(dual) : open(IPV4);
    socket.set(LEVEL_SOCKET, REUSE_ADDRESS, 1);
    socket.set(LEVEL_IPV6, IPV6_ONLY, 0);
    int length = socket.putAddress(new byte[dual >= 0 ? 16 : 4], port);
    if (BIND.callInt(socket.fd, Memory.address(socket.argument), length) < 0
        || LISTEN.callInt(socket.fd, BACKLOG) < 0) {
      throw socket.abandon("listen on port " + port);
    }
    return socket;
  }

  public static Socket connect(InetAddress host, int port, Duration timeout) throws OsError {
    byte[] address = host.getAddress();
    Socket socket = open(address.length == 4 ? IPV4 : IPV6);
    socket.timeOutAfter(timeout);
    int length = socket.putAddress(address, port);
    if (CONNECT.callInt(socket.fd, Memory.address(socket.argument), length) < 0) {
      throw socket.abandon("connect to " + host.getHostAddress() + " port " + port);
    }
    return socket;
  }

  private static Socket open(int family) throws OsError {
    return new Socket((int) OsError.check(SOCKET.callInt(family, STREAM, 0), "open", "a socket"));
  }

  private OsError abandon(String action) {
    OsError error = OsError.last(action);
    close();
    return error;
  }

  private int putAddress(byte[] address, int port) {
    boolean v4 = address.length == 4;
    Memory.zero(argument);
    argument.putShort(0, (short) (v4 ? IPV4 : IPV6));
    argument.put(2, (byte) (port >> 8)).put(3, (byte) port).put(v4 ? 4 : 8, address);
    return v4 ? 16 : 28;
  }

  /** Empty if nobody connects in time. */
  public Optional<Socket> accept(Duration wait) {
    int accepted = isReadable(wait) ? ACCEPT.callInt(fd, 0, 0) : -1;
    return accepted < 0 ? Optional.empty() : Optional.of(new Socket(accepted));
  }

  public boolean isReadable(Duration wait) {
    argument.putInt(0, fd).putShort(4, (short) 1);
    try {
      return POLL.callInt(Memory.address(argument), 1, wait.toMillis()) > 0;
    } finally {
      Reference.reachabilityFence(argument);
    }
  }

  /** Bounds each connect, read and write. */
  public void timeOutAfter(Duration time) {
    set(LEVEL_TCP, NO_DELAY, 1);
    argument.putLong(0, time.toSeconds()).putLong(8, time.toNanosPart() / 1000);
    SETSOCKOPT.call(fd, LEVEL_SOCKET, RECEIVE_TIMEOUT, Memory.address(argument), 16);
    SETSOCKOPT.call(fd, LEVEL_SOCKET, SEND_TIMEOUT, Memory.address(argument), 16);
  }

  private void set(int level, int option, int value) {
    SETSOCKOPT.call(fd, level, option, Memory.address(argument.putInt(0, value)), 4);
  }

  public int fd() {
    return fd;
  }

  /** Wakes and fails any thread that is using the socket. */
  public synchronized void interrupt() {
    if (fd >= 0) {
      SHUTDOWN.call(fd, 2);
    }
  }

  @Override
  public synchronized void close() {
    if (fd >= 0) {
      CLOSE.call(fd);
      fd = -1;
    }
  }
}
