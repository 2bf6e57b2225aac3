package io.decant.security.pki;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import java.math.BigInteger;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.junit.jupiter.api.Test;

class FrontProxyTest {
  private final Instant now = Instant.now();
  private static final Duration DAY = Duration.ofDays(1);

  @Test
  void onlyAnAllowedNameOfTheRightAuthorityIsTheProxy() throws Exception {
    CertificateAuthority authority = CertificateAuthority.create(now, DAY);
    var proxy =
        new FrontProxy(
            Map.of(
                "requestheader-client-ca-file",
                authority.pem(),
                "requestheader-allowed-names",
                "[\"front-proxy\"]"));

    assertThat(proxy.presented(client(authority, "CN=front-proxy"))).isTrue();
    assertThat(proxy.presented(client(authority, "CN=someone,O=front-proxy"))).isFalse();
    assertThat(proxy.presented(client(CertificateAuthority.create(now, DAY), "CN=front-proxy")))
        .isFalse();
    assertThat(proxy.presented(List.of())).isFalse();
    assertThat(new FrontProxy(Map.of()).presented(client(authority, "CN=front-proxy"))).isFalse();
  }

  @Test
  void theUserIsReadFromThePublishedHeaders() {
    var proxy =
        new FrontProxy(
            Map.of(
                "requestheader-username-headers", "[\"X-Remote-User\"]",
                "requestheader-group-headers", "[\"X-Remote-Group\"]",
                "requestheader-extra-headers-prefix", "[\"X-Remote-Extra-\"]"));
    Map<String, List<String>> headers =
        Map.of(
            "x-remote-user",
            List.of("dev"),
            "x-remote-group",
            List.of("a", "b"),
            "x-remote-extra-example.test%2fscope",
            List.of("c"));

    assertThat(proxy.user(headers))
        .contains(
            new UserInfo(
                Map.of("example.test/scope", List.of("c")), List.of("a", "b"), null, "dev"));
    assertThat(proxy.user(Map.of("x-user", List.of("dev")))).isEmpty();
  }

  private List<X509Certificate> client(CertificateAuthority issuer, String subject)
      throws Exception {
    var draft =
        new JcaX509v3CertificateBuilder(
            issuer.certificate(),
            BigInteger.ONE,
            Date.from(now.minusSeconds(60)),
            Date.from(now.plus(DAY)),
            new X500Name(subject),
            KeyPairGenerator.getInstance("EC").generateKeyPair().getPublic());
    return List.of(
        new JcaX509CertificateConverter()
            .getCertificate(
                draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuer.key()))));
  }
}
