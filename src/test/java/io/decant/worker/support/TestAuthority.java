package io.decant.worker.support;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * A private CA and a server's certificate from it, as {@code ca.pem}, {@code server.pem} and {@code
 * server.key}.
 */
public record TestAuthority(String directory) {
  public static TestAuthority create(WorkerFixture fixture, String name, String address) {
    fixture.sh(
        """
        mkdir "$1"; cd "$1"
        new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 "$@" 2>/dev/null; }
        new -subj "/CN=$1" -keyout ca.key -out ca.pem
        new -subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key \\
          -addext "subjectAltName=IP:$2" -addext basicConstraints=CA:FALSE
        openssl pkcs12 -export -in server.pem -inkey server.key -passout pass:test -out server.p12
        mkdir trusted; cp ca.pem trusted/
        """,
        name,
        address);
    return new TestAuthority(fixture.path(name).toString());
  }

  /** A directory with the CA's certificate alone. */
  public String trusted() {
    return directory + "/trusted";
  }

  SSLContext serverContext() throws IOException {
    try {
      char[] password = "test".toCharArray();
      var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(
          KeyStore.getInstance(Path.of(directory, "server.p12").toFile(), password), password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }
}
