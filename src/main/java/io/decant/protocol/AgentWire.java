package io.decant.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;

/**
 * Commands and replies as JSON over HTTP. The controller signs each command for one agent pod, and
 * tells that pod its public key in an annotation. An agent thus holds no credential at all.
 */
public final class AgentWire {
  public static final int PORT = 9190;
  public static final String PATH = "/v1/commands";
  public static final String SIGNATURE_HEADER = "Decant-Signature";
  public static final String KEY_ANNOTATION = "decant.io/controllerKey";

  private static final String ALGORITHM = "Ed25519";
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.FAIL_ON_NULL_CREATOR_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .build();

  private AgentWire() {}

  public static byte[] encode(Object value) {
    return JSON.writeValueAsBytes(value);
  }

  public static <T> T decode(byte[] json, Class<T> type) {
    return JSON.readValue(json, type);
  }

  public static KeyPair newKeys() {
    try {
      return KeyPairGenerator.getInstance(ALGORITHM).generateKeyPair();
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  public static String keyText(PublicKey key) {
    return Base64.getEncoder().encodeToString(key.getEncoded());
  }

  public static String sign(PrivateKey key, String agentUid, byte[] command) {
    try {
      Signature signature = Signature.getInstance(ALGORITHM);
      signature.initSign(key);
      cover(signature, agentUid, command);
      return Base64.getEncoder().encodeToString(signature.sign());
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** False also when the key or the signature is empty or malformed. */
  public static boolean verify(String keyText, String agentUid, byte[] command, String signed) {
    try {
      var key = new X509EncodedKeySpec(Base64.getDecoder().decode(keyText.strip()));
      Signature signature = Signature.getInstance(ALGORITHM);
      signature.initVerify(KeyFactory.getInstance(ALGORITHM).generatePublic(key));
      cover(signature, agentUid, command);
      return signature.verify(Base64.getDecoder().decode(signed));
    } catch (GeneralSecurityException | IllegalArgumentException malformed) {
      return false;
    }
  }

  private static void cover(Signature signature, String agentUid, byte[] command)
      throws GeneralSecurityException {
    signature.update((agentUid + "\n").getBytes(UTF_8));
    signature.update(command);
  }
}
