package io.decant.worker.source;

import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.URL;
import java.time.Duration;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/**
 * Carries connections from a loopback port to an {@code https://} proxy, because the JDK's clients
 * speak to a proxy only in the clear. It lasts as long as the process.
 */
final class TlsProxyRelay {
  private final URL proxy;
  private final SSLSocketFactory tls;
  private final int timeoutMillis;

  private TlsProxyRelay(URL proxy, SSLSocketFactory tls, Duration timeout) {
    this.proxy = proxy;
    this.tls = tls;
    this.timeoutMillis = (int) timeout.toMillis();
  }

  /** Connects once at the start, so that an absent or untrusted proxy is named to the caller. */
  static SocketAddress start(URL proxy, SSLSocketFactory tls, Duration timeout) throws IOException {
    var relay = new TlsProxyRelay(proxy, tls, timeout);
    relay.connect().close();
    // The client looks up an address's name again, and localhost may lead to the other family.
    var listener = new ServerSocket(0, 0, InetAddress.ofLiteral("127.0.0.1"));
    inBackground(() -> relay.accept(listener));
    return listener.getLocalSocketAddress();
  }

  private void accept(ServerSocket listener) {
    try (listener) {
      while (true) {
        Socket client = listener.accept();
        inBackground(() -> carry(client));
      }
    } catch (IOException e) {
      Log.info("the relay to the proxy has ended: " + Failure.describe(e));
    }
  }

  private void carry(Socket client) {
    try (client;
        Socket remote = connect()) {
      inBackground(() -> copy(client, remote));
      copy(remote, client);
    } catch (IOException e) {
      Log.info("cannot reach " + Urls.redact(proxy) + ": " + Failure.describe(e));
    }
  }

  private static void copy(Socket from, Socket to) {
    try (to) {
      from.getInputStream().transferTo(to.getOutputStream());
    } catch (IOException ended) {
      // The client finds its connection closed, and tries again if it needs to.
    }
  }

  private Socket connect() throws IOException {
    var plain = new Socket();
    try {
      plain.connect(new InetSocketAddress(proxy.getHost(), Urls.port(proxy)), timeoutMillis);
      plain.setSoTimeout(timeoutMillis);
      var secure = (SSLSocket) tls.createSocket(plain, proxy.getHost(), Urls.port(proxy), true);
      SSLParameters parameters = secure.getSSLParameters();
      parameters.setEndpointIdentificationAlgorithm("HTTPS");
      secure.setSSLParameters(parameters);
      secure.startHandshake();
      // From here on, the client tells a stall from a pause of its own.
      secure.setSoTimeout(0);
      return secure;
    } catch (IOException e) {
      plain.close();
      throw e;
    }
  }

  private static void inBackground(Runnable work) {
    Thread.ofPlatform().daemon().name("proxy").start(work);
  }
}
