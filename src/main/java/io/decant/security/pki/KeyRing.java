package io.decant.security.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The content of the Secret that all replicas share: a signing key that never changes, and
 * authorities, oldest first. A new authority is trusted for months before it signs.
 */
final class KeyRing {
  private static final Duration AUTHORITY_LIFE = Duration.ofDays(3 * 365);
  private static final Duration ADD_SUCCESSOR = Duration.ofDays(365);
  private static final Duration STOP_SIGNING = Duration.ofDays(180);
  private static final String SIGNING = "signing.key";

  private final byte[] signingKey;
  private final List<CertificateAuthority> authorities;

  private KeyRing(byte[] signingKey, List<CertificateAuthority> authorities) {
    this.signingKey = signingKey;
    this.authorities = authorities;
  }

  /** What the Secret's data holds, with whatever is missing or due made anew. */
  static KeyRing renew(Map<String, String> data, Instant now)
      throws GeneralSecurityException, IOException {
    Base64.Decoder base64 = Base64.getDecoder();
    byte[] signingKey = new byte[32];
    if (data.containsKey(SIGNING)) {
      signingKey = base64.decode(data.get(SIGNING));
    } else {
      new SecureRandom().nextBytes(signingKey);
    }
    List<CertificateAuthority> authorities = new ArrayList<>();
    for (int i = 0; data.containsKey("ca" + i + ".crt"); i++) {
      authorities.add(
          CertificateAuthority.decode(
              base64.decode(data.get("ca" + i + ".crt")),
              base64.decode(data.get("ca" + i + ".key"))));
    }
    authorities.removeIf(authority -> authority.expiry().isBefore(now));
    if (authorities.isEmpty() || authorities.getLast().expiry().isBefore(now.plus(ADD_SUCCESSOR))) {
      authorities.add(CertificateAuthority.create(now, AUTHORITY_LIFE));
    }
    return new KeyRing(signingKey, authorities);
  }

  Map<String, String> data() throws GeneralSecurityException {
    Base64.Encoder base64 = Base64.getEncoder();
    Map<String, String> data = new TreeMap<>(Map.of(SIGNING, base64.encodeToString(signingKey)));
    for (int i = 0; i < authorities.size(); i++) {
      data.put("ca" + i + ".crt", base64.encodeToString(authorities.get(i).pem().getBytes(UTF_8)));
      data.put("ca" + i + ".key", base64.encodeToString(authorities.get(i).key().getEncoded()));
    }
    return data;
  }

  Signer signer() {
    return new Signer(signingKey);
  }

  CertificateAuthority issuer(Instant now) {
    return authorities.stream()
        .filter(authority -> authority.expiry().isAfter(now.plus(STOP_SIGNING)))
        .findFirst()
        .orElseThrow();
  }

  /** Every authority that a client should trust, as PEM text. */
  String bundle() throws GeneralSecurityException {
    StringBuilder bundle = new StringBuilder();
    for (CertificateAuthority authority : authorities) {
      bundle.append(authority.pem());
    }
    return bundle.toString();
  }
}
