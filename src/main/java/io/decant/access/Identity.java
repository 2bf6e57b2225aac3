package io.decant.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Meta;
import io.decant.cluster.ApiErrors;
import io.decant.cluster.Dispatch;
import io.decant.cluster.Settings;
import io.decant.cluster.SettingsReader;
import io.decant.cluster.Stale;
import io.decant.cluster.Starting;
import io.decant.cluster.Watch;
import io.decant.cluster.Watches;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.MutatingWebhookConfiguration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this replica's keys and certificate fresh, and tells the API server whom to trust. Every
 * replica does so, leader or not: their writes agree, and each carries a precondition.
 */
@ApplicationScoped
public class Identity {
  private static final Logger LOG = Logger.getLogger(Identity.class.getName());
  private static final String SECRET = "decant-keys";
  private static final String WEBHOOKS = "decant";
  private static final Duration CERTIFICATE_LIFE = Duration.ofDays(30);
  private static final Duration RENEW_AFTER = Duration.ofDays(1);

  /** As in the server's configuration. */
  private static final char[] KEYSTORE_PASSWORD = "decant".toCharArray();

  private final KubernetesClient client;
  private final Settings settings;
  private final Optional<Path> keystore;
  private final Watch<Secret> secret;
  private final Watch<MutatingWebhookConfiguration> webhooks;
  private volatile @Nullable KeyRing ring;
  private volatile boolean ready;
  private String issuedBy = "";
  private Instant issuedAt = Instant.EPOCH;

  @Inject
  Identity(KubernetesClient client, Settings settings, SettingsReader reader, Watches watches) {
    this.client = client;
    this.settings = settings;
    this.keystore = reader.text("decant.keystore").map(Path::of);
    this.secret =
        watches.of(
            client.secrets().inNamespace(settings.namespace()).withField("metadata.name", SECRET));
    this.webhooks =
        watches.of(
            client
                .resources(MutatingWebhookConfiguration.class)
                .withField("metadata.name", WEBHOOKS));
  }

  void start(@Observes Starting event, Dispatch dispatch) {
    dispatch.every(Duration.ofMillis(500), this::refresh);
  }

  /** Whether the API server can call this replica's webhook. */
  public boolean ready() {
    return ready;
  }

  public Signer signer() {
    KeyRing keys = ring;
    if (keys == null) {
      throw new Stale("The signing key is not loaded yet.");
    }
    return keys.signer();
  }

  public Grants grants() {
    return new Grants(signer(), webhooks.get(WEBHOOKS).map(Meta::uid));
  }

  /** Reads only caches unless something is due. */
  private void refresh() {
    if (!secret.synced() || !webhooks.synced()) {
      return;
    }
    try {
      Instant now = Instant.now();
      KeyRing keys = load(now);
      ring = keys;
      serve(keys.issuer(now), now);
      publish(Base64.getEncoder().encodeToString(keys.bundle().getBytes(UTF_8)));
      // The server looks for a new keystore twice a second.
      ready = ready || now.isAfter(issuedAt.plusMillis(900));
    } catch (GeneralSecurityException | IOException | KubernetesClientException fault) {
      boolean lostRace = fault instanceof RuntimeException refusal && ApiErrors.isStale(refusal);
      LOG.log(
          lostRace ? Level.FINE : Level.WARNING, "Keys and certificates were not refreshed", fault);
    }
  }

  private KeyRing load(Instant now) throws GeneralSecurityException, IOException {
    Optional<Secret> stored = secret.get(new Key(settings.namespace(), SECRET));
    KeyRing keys = KeyRing.renew(stored.map(Secret::getData).orElse(Map.of()), now);
    if (stored.isEmpty()) {
      client
          .resource(
              new SecretBuilder()
                  .withNewMetadata()
                  .withNamespace(settings.namespace())
                  .withName(SECRET)
                  .endMetadata()
                  .withData(keys.data())
                  .build())
          .create();
    } else if (!keys.data().equals(stored.get().getData())) {
      client.resource(stored.get().edit().withData(keys.data()).build()).update();
    }
    return keys;
  }

  private void serve(Authority issuer, Instant now) throws GeneralSecurityException, IOException {
    if (keystore.isEmpty()
        || (issuer.pem().equals(issuedBy) && now.isBefore(issuedAt.plus(RENEW_AFTER)))) {
      return;
    }
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setEntry(
        "default",
        issuer.issue(List.of("decant." + settings.namespace() + ".svc"), now, CERTIFICATE_LIFE),
        new KeyStore.PasswordProtection(KEYSTORE_PASSWORD));
    Path draft = Files.createTempFile(keystore.get().getParent(), "keystore", null);
    try (OutputStream out = Files.newOutputStream(draft)) {
      store.store(out, KEYSTORE_PASSWORD);
    }
    Files.move(draft, keystore.get(), StandardCopyOption.ATOMIC_MOVE);
    issuedBy = issuer.pem();
    issuedAt = Instant.now();
  }

  private void publish(String bundle) {
    webhooks
        .get(WEBHOOKS)
        .filter(
            all ->
                all.getWebhooks().stream()
                    .anyMatch(w -> !bundle.equals(w.getClientConfig().getCaBundle())))
        .map(stale -> client.getKubernetesSerialization().clone(stale))
        .ifPresent(
            all -> {
              all.getWebhooks().forEach(webhook -> webhook.getClientConfig().setCaBundle(bundle));
              client.resource(all).update();
            });
  }
}
