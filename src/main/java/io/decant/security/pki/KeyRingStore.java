package io.decant.security.pki;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Settings;
import io.decant.runtime.Stale;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the Secret that all replicas share. Every replica does so, leader or not: their writes
 * agree, and each carries a precondition.
 */
@ApplicationScoped
public class KeyRingStore {
  private static final String SECRET = "decant-keys";

  /** Fired when {@link #authorities} has changed. */
  public record Renewed() {}

  private record Loaded(KeyRing ring, String authorities, Instant created) {}

  private final KubernetesClient client;
  private final Key key;
  private final Watch<Secret> secret;
  private final Event<Renewed> renewed;
  private volatile @Nullable Loaded loaded;

  @Inject
  KeyRingStore(
      KubernetesClient client, Settings settings, Watches watches, Event<Renewed> renewed) {
    this.client = client;
    this.key = new Key(settings.namespace(), SECRET);
    this.secret =
        watches.of(
            client.secrets().inNamespace(key.namespace()).withField("metadata.name", SECRET));
    this.renewed = renewed;
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  public boolean isLoaded() {
    return loaded != null;
  }

  public Signer signer() {
    return require().ring().signer();
  }

  /** What a client of Decant should trust, as PEM text. */
  public String authorities() {
    return require().authorities();
  }

  /** Whether the object is so old that its signature may be by a key that has been lost. */
  public boolean predatesKey(HasMetadata object) {
    return !Meta.created(object).isAfter(require().created());
  }

  boolean synced() {
    return secret.synced();
  }

  /** Reads only the cache unless something is due. */
  KeyRing refresh(Instant now) throws GeneralSecurityException, IOException {
    Loaded before = loaded;
    Secret stored = secret.get(key).orElse(null);
    // A Secret that is deleted under a running replica comes back as it was, so nothing is voided.
    KeyRing ring =
        stored == null && before != null
            ? before.ring()
            : KeyRing.renew(stored == null ? Map.of() : stored.getData(), now);
    if (stored == null) {
      var metadata =
          new ObjectMetaBuilder().withNamespace(key.namespace()).withName(SECRET).build();
      stored =
          client
              .resource(new SecretBuilder().withMetadata(metadata).withData(ring.data()).build())
              .create();
    } else if (!ring.data().equals(stored.getData())) {
      client.resource(stored.edit().withData(ring.data()).build()).update();
    }
    var after = new Loaded(ring, ring.bundle(), Meta.created(stored));
    loaded = after;
    if (before == null || !before.authorities().equals(after.authorities())) {
      renewed.fire(new Renewed());
    }
    return ring;
  }

  private Loaded require() {
    Loaded now = loaded;
    if (now == null) {
      throw new Stale("The keys are not loaded yet.");
    }
    return now;
  }
}
