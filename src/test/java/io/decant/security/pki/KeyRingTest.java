package io.decant.security.pki;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KeyRingTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private static Instant daysBeforeTheEnd(int days) {
    return START.plus(Duration.ofDays(3 * 365 - days));
  }

  @Test
  void aSuccessorIsPublishedForMonthsBeforeItSigns() throws GeneralSecurityException, IOException {
    KeyRing first = KeyRing.renew(Map.of(), START);
    String old = first.bundle();
    assertThat(KeyRing.renew(first.data(), daysBeforeTheEnd(366)).bundle()).isEqualTo(old);

    KeyRing both = KeyRing.renew(first.data(), daysBeforeTheEnd(364));
    String successor = both.issuer(daysBeforeTheEnd(179)).pem();
    assertThat(both.issuer(daysBeforeTheEnd(181)).pem()).isEqualTo(old);
    assertThat(both.bundle()).isEqualTo(old + successor);

    KeyRing last = KeyRing.renew(both.data(), daysBeforeTheEnd(-1));
    assertThat(last.bundle()).isEqualTo(successor);
    assertThat(last.data()).containsEntry("signing.key", first.data().get("signing.key"));
  }
}
