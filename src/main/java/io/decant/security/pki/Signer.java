package io.decant.security.pki;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Key;
import io.decant.api.Serialization;
import io.decant.runtime.Digests;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Signs what Decant writes where tenants can write too. */
public final class Signer {
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;

  public Signer(byte[] key) {
    this.key = new SecretKeySpec(key, ALGORITHM);
  }

  /** 64 hex digits. The first part names the purpose, so that no signature serves another. */
  public String sign(Object... parts) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return HexFormat.of().formatHex(mac.doFinal(Digests.framed(parts)));
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** The value as {@code <signature>;<JSON>}, which holds only for this purpose and object. */
  public String signJson(String purpose, Key object, Object value) {
    String json = Serialization.SERIALIZATION.asJson(value);
    return sign(purpose, object, json) + ";" + json;
  }

  /** Empty unless {@link #signJson} wrote the text. */
  public <T> Optional<T> readJson(String purpose, Key object, String text, Class<T> type) {
    String[] parts = text.split(";", 2);
    return parts.length == 2 && signed(parts[0], purpose, object, parts[1])
        ? Optional.of(Serialization.SERIALIZATION.unmarshal(parts[1], type))
        : Optional.empty();
  }

  public boolean signed(String signature, Object... parts) {
    return MessageDigest.isEqual(signature.getBytes(UTF_8), sign(parts).getBytes(UTF_8));
  }
}
