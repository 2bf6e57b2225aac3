package io.decant.security.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Serialization;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/**
 * The API server as it calls an aggregated API: how it proves itself, and in which headers it names
 * the user.
 *
 * @param published the data of ConfigMap kube-system/extension-apiserver-authentication
 */
public record FrontProxy(Map<String, String> published) {
  /** Empty in a cluster without an aggregation layer. */
  List<X509Certificate> authorities() throws CertificateException {
    String pem = published.getOrDefault("requestheader-client-ca-file", "");
    return CertificateFactory.getInstance("X.509")
        .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
        .stream()
        .map(X509Certificate.class::cast)
        .toList();
  }

  /** Whether a TLS client with this chain is the API server's proxy. */
  public boolean presented(List<X509Certificate> chain) {
    try {
      List<X509Certificate> authorities = authorities();
      if (chain.isEmpty() || authorities.isEmpty()) {
        return false;
      }
      KeyStore trusted = KeyStore.getInstance("PKCS12");
      trusted.load(null, null);
      trustIn(trusted);
      TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
      factory.init(trusted);
      ((X509TrustManager) factory.getTrustManagers()[0])
          .checkClientTrusted(chain.toArray(X509Certificate[]::new), "UNKNOWN");
    } catch (GeneralSecurityException | IOException untrusted) {
      return false;
    }
    // The same authority may sign ordinary users' certificates.
    List<String> allowed = list("allowed-names");
    X500Name subject =
        X500Name.getInstance(chain.getFirst().getSubjectX500Principal().getEncoded());
    return allowed.isEmpty()
        || Stream.of(subject.getRDNs(BCStyle.CN))
            .anyMatch(name -> allowed.contains(name.getFirst().getValue().toString()));
  }

  void trustIn(KeyStore store) throws GeneralSecurityException {
    List<X509Certificate> authorities = authorities();
    for (int i = 0; i < authorities.size(); i++) {
      store.setCertificateEntry("front-proxy-" + i, authorities.get(i));
    }
  }

  /**
   * Believe this only of a caller that has {@link #presented} itself. Header names are lower case.
   */
  public Optional<UserInfo> user(Map<String, List<String>> headers) {
    Function<String, List<String>> values =
        setting ->
            list(setting).stream()
                .flatMap(
                    name -> headers.getOrDefault(name.toLowerCase(Locale.ROOT), List.of()).stream())
                .toList();
    Map<String, List<String>> extra = new HashMap<>();
    for (String prefix : list("extra-headers-prefix")) {
      headers.forEach(
          (name, value) -> {
            if (name.startsWith(prefix.toLowerCase(Locale.ROOT))) {
              extra.put(
                  URLDecoder.decode(name.substring(prefix.length()).replace("+", "%2B"), UTF_8),
                  value);
            }
          });
    }
    String uid = values.apply("uid-headers").stream().findFirst().orElse(null);
    return values.apply("username-headers").stream()
        .findFirst()
        .map(name -> new UserInfo(extra, values.apply("group-headers"), uid, name));
  }

  private List<String> list(String setting) {
    String[] values =
        Serialization.SERIALIZATION.unmarshal(
            published.getOrDefault("requestheader-" + setting, "[]"), String[].class);
    return values == null ? List.of() : List.of(values);
  }
}
