package io.decant.worker.io;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.worker.status.Failure;
import io.decant.worker.support.WorkerFixture;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifiedTest {
  @ParameterizedTest
  @ValueSource(strings = {"MD5", "SHA-1", "SHA-256", "SHA-512"})
  void aDigestResumesFromTheMiddleOfABlock(String algorithm)
      throws IOException, GeneralSecurityException {
    byte[] file = WorkerFixture.noise(1, 5000);
    var checksum =
        Checksum.parse(
            algorithm.replace("-", "")
                + ":"
                + HexFormat.of().formatHex(MessageDigest.getInstance(algorithm).digest(file)));
    Verified first = open(file, checksum);
    first.seek(1001);

    file[1000]++;
    Verified second = open(file, checksum);
    second.resume(first.state());
    assertThatCode(second::finish).doesNotThrowAnyException();
    assertThatThrownBy(open(file, checksum)::finish).hasMessageContaining("checksum mismatch");
  }

  private static Verified open(byte[] file, Checksum checksum) throws Failure {
    return new Verified(
        new StreamSource(new ByteArrayInputStream(file), file.length), checksum, "it");
  }
}
