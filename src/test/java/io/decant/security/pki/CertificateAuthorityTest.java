package io.decant.security.pki;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Host;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CertificateAuthorityTest {
  @Test
  void aStrictVerifierAcceptsWhatItIssues(@TempDir Path folder)
      throws GeneralSecurityException, IOException {
    var authority = CertificateAuthority.create(Instant.now(), Duration.ofDays(2));
    byte[] server =
        authority
            .issue(List.of("decant.example"), Instant.now(), Duration.ofDays(1))
            .getCertificate()
            .getEncoded();
    Files.writeString(folder.resolve("ca"), authority.pem());
    Files.writeString(folder.resolve("server"), CertificateAuthority.pem("CERTIFICATE", server));

    assertThat(
            Host.run(
                folder,
                "openssl verify -x509_strict -purpose sslserver -CAfile ca server 2>&1 || true"))
        .isEqualTo("server: OK");
  }
}
