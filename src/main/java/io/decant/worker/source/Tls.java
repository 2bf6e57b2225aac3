package io.decant.worker.source;

import io.decant.worker.status.Failure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;

/** Whom an HTTPS connection trusts. */
final class Tls {
  private static final Pattern PEM =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");

  private Tls() {}

  static SSLSocketFactory sockets(List<String> caDirs, boolean insecure) throws IOException {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, insecure ? new TrustManager[] {new TrustAll()} : trust(caDirs), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException e) {
      throw Failure.retry("TlsError", "cannot set up TLS: " + Failure.describe(e));
    }
  }

  private static TrustManager[] trust(List<String> caDirs)
      throws IOException, GeneralSecurityException {
    var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init((KeyStore) null);
    if (caDirs.isEmpty()) {
      return factory.getTrustManagers();
    }
    var system = (X509TrustManager) factory.getTrustManagers()[0];
    var roots = new ArrayList<Certificate>(List.of(system.getAcceptedIssuers()));
    for (String directory : caDirs) {
      roots.addAll(certificatesIn(new Mounted(directory)));
    }
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    for (int i = 0; i < roots.size(); i++) {
      store.setCertificateEntry("root-" + i, roots.get(i));
    }
    factory.init(store);
    return factory.getTrustManagers();
  }

  /** Keys that hold something else, such as a private key, are passed over. */
  private static List<Certificate> certificatesIn(Mounted configMap)
      throws IOException, CertificateException {
    var parser = CertificateFactory.getInstance("X.509");
    var found = new ArrayList<Certificate>();
    for (Path file : configMap.files()) {
      for (Matcher pem = PEM.matcher(Mounted.text(file)); pem.find(); ) {
        byte[] text = pem.group().replaceAll("\\s*\n\\s*", "\n").getBytes(StandardCharsets.UTF_8);
        try {
          found.add(parser.generateCertificate(new ByteArrayInputStream(text)));
        } catch (CertificateException e) {
          throw Failure.retry("TlsError", file.getFileName() + " holds a damaged CA certificate");
        }
      }
    }
    if (found.isEmpty()) {
      throw Failure.retry("TlsError", "a CA ConfigMap holds no PEM certificate");
    }
    return found;
  }

  /** For a source that the user has marked insecure. It checks no host name either. */
  private static final class TrustAll extends X509ExtendedTrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
