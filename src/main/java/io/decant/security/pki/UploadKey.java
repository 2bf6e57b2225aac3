package io.decant.security.pki;

import io.decant.protocol.UploadWire;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.security.spec.EdECPrivateKeySpec;
import java.security.spec.NamedParameterSpec;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.Map;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.util.SubjectPublicKeyInfoFactory;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/**
 * How the upload proxy and one claim's worker know each other. It is derived from the signing key,
 * so every replica has it without reading the worker's Secret, and it is good for no other claim.
 */
public final class UploadKey {
  private static final String ALGORITHM = "Ed25519";

  private final byte[] seed;
  private final String password;

  public UploadKey(Signer signer, String claimUid) {
    this.seed = HexFormat.of().parseHex(signer.sign("upload worker", claimUid));
    this.password = signer.sign("upload proxy", claimUid);
  }

  /** What the proxy says to prove itself. */
  public String password() {
    return password;
  }

  /** The files that the worker is given. */
  public Map<String, String> files() {
    try {
      PrivateKey key =
          KeyFactory.getInstance(ALGORITHM)
              .generatePrivate(new EdECPrivateKeySpec(NamedParameterSpec.ED25519, seed));
      X500Name name = new X500Name("CN=decant-upload");
      // Only the key in it is checked, so its dates say nothing.
      Date never = Date.from(Instant.EPOCH);
      byte[] certificate =
          new X509v3CertificateBuilder(name, BigInteger.ONE, never, never, name, publicKey())
              .build(new JcaContentSignerBuilder(ALGORITHM).build(key))
              .getEncoded();
      return Map.of(
          UploadWire.IDENTITY_FILE,
          CertificateAuthority.pem("CERTIFICATE", certificate)
              + CertificateAuthority.pem("PRIVATE KEY", key.getEncoded()),
          UploadWire.PASSWORD_FILE,
          password);
    } catch (GeneralSecurityException | IOException | OperatorCreationException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  public boolean isWorker(X509Certificate presented) {
    try {
      return publicKey()
          .equals(SubjectPublicKeyInfo.getInstance(presented.getPublicKey().getEncoded()));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private SubjectPublicKeyInfo publicKey() throws IOException {
    return SubjectPublicKeyInfoFactory.createSubjectPublicKeyInfo(
        new Ed25519PrivateKeyParameters(seed).generatePublicKey());
  }
}
