package io.decant.upload;

import static io.decant.e2e.support.Dv.NOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Key;
import io.decant.security.pki.Signer;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class UploadTokenTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");

  private final Signer signer = new Signer(new byte[] {1});
  private final UploadToken ticket =
      new UploadToken(new Key("team", "disk.v2"), UUID.randomUUID().toString(), NOW);

  @Test
  void aTokenHoldsUntilItsExpiryAndInItsOwnCluster() {
    String token = ticket.token(signer);

    assertThat(UploadToken.read(token, signer, NOW)).isEqualTo(ticket);
    assertThatThrownBy(() -> UploadToken.read(token, signer, NOW.plusSeconds(1)))
        .hasMessageContaining("expired");
    assertThatThrownBy(() -> UploadToken.read(token, new Signer(new byte[] {2}), NOW))
        .isInstanceOf(Refused.class);
  }

  @Test
  void anExpiredTokenContinuesItsTusUploadForADay() {
    String token = ticket.token(signer);
    var upload = new TusUpload(UUID.randomUUID().toString(), 1, NOW, null);
    Instant last = NOW.plus(Duration.ofHours(24));

    assertThat(UploadToken.read(token, signer, upload.tokenTime(last))).isEqualTo(ticket);
    assertThatThrownBy(() -> UploadToken.read(token, signer, upload.tokenTime(last.plusSeconds(1))))
        .hasMessageContaining("expired");
  }

  @Test
  void noEditOfATokenIsAccepted() {
    String token = ticket.token(signer);
    var random = new Random(8);
    for (int round = 0; round < 5000; round++) {
      int at = random.nextInt(token.length());
      String added = random.nextBoolean() ? "" : Character.toString(random.nextInt(' ', 127));
      String edited = token.substring(0, at) + added + token.substring(at + random.nextInt(2));
      if (!edited.equals(token)) {
        assertThatThrownBy(() -> UploadToken.read(edited, signer, NOW))
            .as(edited)
            .isInstanceOf(Refused.class);
      }
    }
  }
}
