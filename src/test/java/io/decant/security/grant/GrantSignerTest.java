package io.decant.security.grant;

import static io.decant.e2e.support.Dv.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.security.pki.Signer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class GrantSignerTest {
  private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
  private static final Signer SIGNER = new Signer(new byte[] {1});
  private static final List<Permission> SOURCE =
      List.of(new Permission(Permission.Kind.CLAIM, new Key("golden", "disk")));

  private final GrantSigner grants = new GrantSigner(SIGNER, Optional.of("first"));
  private final String grant =
      grants.issue(claim("tenant", "clone", NOW, ""), false, "asked", SOURCE, NOW);

  private static HasMetadata claim(String namespace, String name, Instant created, String grant) {
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(namespace)
        .withName(name)
        .withUid("uid")
        .withCreationTimestamp(created.toString())
        .addToAnnotations(Annotations.GRANT, grant)
        .endMetadata()
        .build();
  }

  private static boolean holds(
      GrantSigner grants, HasMetadata request, String asked, List<Permission> needs) {
    return grants
        .read(request, asked)
        .filter(held -> needs.stream().allMatch(held::covers))
        .isPresent();
  }

  @Test
  void aConfirmedGrantOutlivesItsInstallationButNotItsObject() {
    HasMetadata stored = claim("tenant", "clone", NOW, grant);
    String confirmed = grants.confirm(stored, "asked", grants.read(stored, "asked").orElseThrow());
    var reinstalled = new GrantSigner(SIGNER, Optional.of("second"));
    HasMetadata own = claim("tenant", "clone", NOW, confirmed);
    HasMetadata namesake = claim("tenant", "clone", NOW, confirmed);
    namesake.getMetadata().setUid("another");

    assertThat(holds(reinstalled, own, "asked", SOURCE)).isTrue();
    assertThat(holds(reinstalled, own, "edited", SOURCE)).isFalse();
    assertThat(holds(reinstalled, namesake, "asked", SOURCE)).isFalse();
    assertThat(
            reinstalled.read(
                claim("tenant", "clone", NOW, grant.replaceFirst("\\d+", "confirmed")), "asked"))
        .isEmpty();
  }

  @Test
  void aGrantHoldsForItsOwnRequestAlone() {
    HasMetadata own = claim("tenant", "clone", NOW, grant);
    assertThat(holds(grants, own, "asked", SOURCE)).isTrue();
    assertThat(holds(grants, own, "edited", SOURCE)).isFalse();
    assertThat(
            holds(
                grants,
                own,
                "asked",
                List.of(new Permission(Permission.Kind.CLAIM, new Key("golden", "other")))))
        .isFalse();
    assertThat(
            holds(
                grants,
                own,
                "asked",
                List.of(new Permission(Permission.Kind.SECRET, new Key("golden", "disk")))))
        .isFalse();
    assertThat(holds(grants, claim("other", "clone", NOW, grant), "asked", SOURCE)).isFalse();
    assertThat(holds(grants, claim("tenant", "other", NOW, grant), "asked", SOURCE)).isFalse();
    assertThat(
            holds(grants, claim("tenant", "clone", NOW.plusSeconds(600), grant), "asked", SOURCE))
        .isFalse();
    assertThat(holds(new GrantSigner(SIGNER, Optional.empty()), own, "asked", SOURCE)).isFalse();
    assertThat(holds(new GrantSigner(SIGNER, Optional.of("second")), own, "asked", SOURCE))
        .isFalse();
  }

  @Test
  void aGrantWithAnyCharacterChangedIsVoid() {
    for (int at = 0; at < grant.length(); at++) {
      for (char replacement : "0;,*z".toCharArray()) {
        String forged = grant.substring(0, at) + replacement + grant.substring(at + 1);
        assertThat(holds(grants, claim("tenant", "clone", NOW, forged), "asked", SOURCE))
            .as(forged)
            .isEqualTo(forged.equals(grant));
      }
    }
  }

  @Test
  void aWholeNamespaceCoversWhateverIsInIt() {
    String wide =
        grants.issue(
            claim("tenant", "clone", NOW, ""),
            true,
            "asked",
            Permission.anySourceIn("golden"),
            NOW.plusSeconds(9999));
    assertThat(holds(grants, claim("tenant", "clone", NOW, wide), "asked", SOURCE)).isTrue();
    assertThat(
            holds(
                grants,
                claim("tenant", "clone", NOW, wide),
                "asked",
                List.of(new Permission(Permission.Kind.CLAIM, new Key("silver", "disk")))))
        .isFalse();
  }
}
