package io.decant.upload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Random;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class GcmCipherTest {
  private static final String NAME = "AES/GCM/NoPadding";

  private final Random random = new Random(8);

  @Test
  void itAgreesWithTheJdkAndRefusesAnyChangedBit() throws GeneralSecurityException {
    Cipher jdk = Cipher.getInstance(NAME, "SunJCE");
    Cipher ours = Cipher.getInstance(NAME, new FastTls.OpenSsl());
    var key = new SecretKeySpec(bytes(16), "AES");
    for (int round = 0; round < 400; round++) {
      // A key mostly serves several messages, also after a refused one.
      if (random.nextInt(3) == 0) {
        key = new SecretKeySpec(bytes(random.nextBoolean() ? 16 : 32), "AES");
      }
      var nonce = new GCMParameterSpec(128, bytes(12));
      byte[] header = bytes(random.nextInt(14));
      byte[] text = bytes(round < 40 ? round : random.nextInt(17_000));
      jdk.init(Cipher.ENCRYPT_MODE, key, nonce);
      jdk.updateAAD(header);
      byte[] sealed = jdk.doFinal(text);

      ours.init(Cipher.ENCRYPT_MODE, key, nonce);
      assertThat(run(ours, header, text)).isEqualTo(sealed);
      assertThatThrownBy(() -> ours.doFinal(text))
          .as("a nonce used twice")
          .isInstanceOf(IllegalStateException.class);
      ours.init(Cipher.DECRYPT_MODE, key, nonce);
      assertThat(run(ours, header, sealed)).isEqualTo(text);

      byte[] changed = header.length > 0 && random.nextBoolean() ? header : sealed;
      changed[random.nextInt(changed.length)] ^= (byte) (1 << random.nextInt(8));
      ours.init(Cipher.DECRYPT_MODE, key, nonce);
      assertThatThrownBy(() -> run(ours, header, sealed)).isInstanceOf(AEADBadTagException.class);
    }
  }

  /** In two parts, or within one buffer: in place as TLS does, or a little to one side. */
  private byte[] run(Cipher cipher, byte[] header, byte[] input) throws GeneralSecurityException {
    cipher.updateAAD(header);
    if (random.nextInt(4) == 0) {
      int split = random.nextInt(input.length + 1);
      cipher.update(input, 0, split);
      return cipher.doFinal(input, split, input.length - split);
    }
    ByteBuffer buffer =
        random.nextBoolean() ? ByteBuffer.allocate(18_000) : ByteBuffer.allocateDirect(18_000);
    int at = 4 + random.nextInt(3);
    var output =
        new byte
            [cipher.doFinal(
                buffer.put(5, input).slice(5, input.length), buffer.duplicate().position(at))];
    buffer.get(at, output);
    return output;
  }

  private byte[] bytes(int length) {
    var bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
