package io.decant.access;

import io.decant.api.CdiConfig;
import io.decant.cluster.ApiErrors;
import io.decant.cluster.Dispatch;
import io.decant.cluster.Resources;
import io.decant.cluster.Settings;
import io.decant.cluster.SettingsReader;
import io.decant.cluster.Stale;
import io.decant.cluster.Starting;
import io.decant.cluster.Watch;
import io.decant.cluster.Watches;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps this replica's keys and certificate fresh, and tells the API server whom to trust. Every
 * replica does so, leader or not: their writes agree, and each carries a precondition.
 */
@ApplicationScoped
public class Identity {
  private static final Logger LOG = Logger.getLogger(Identity.class.getName());
  private static final String SECRET = "decant-keys";
  private static final Key FRONT_PROXY =
      new Key("kube-system", "extension-apiserver-authentication");
  private static final Pattern HOST =
      Pattern.compile("(?:\\w+://)?(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)]).*");
  private static final Duration CERTIFICATE_LIFE = Duration.ofDays(30);
  private static final Duration RENEW_AFTER = Duration.ofDays(1);

  /** As in the server's configuration. */
  private static final char[] KEYSTORE_PASSWORD = "decant".toCharArray();

  /** Fired when {@link #authorities} has changed. */
  public record Renewed() {}

  private final KubernetesClient client;
  private final Settings settings;
  private final Optional<Path> keystore;
  private final Watch<Secret> secret;
  private final Watch<ConfigMap> frontProxy;
  private final Callbacks callbacks;
  private final Resources resources;
  private final Event<Renewed> renewed;
  private volatile @Nullable KeyRing ring;
  private volatile boolean ready;
  private volatile String authorities = "";
  private List<?> issuedFor = List.of();
  private Instant issuedAt = Instant.EPOCH;

  @Inject
  Identity(
      KubernetesClient client,
      Settings settings,
      SettingsReader reader,
      Watches watches,
      Callbacks callbacks,
      Resources resources,
      Event<Renewed> renewed) {
    this.callbacks = callbacks;
    this.resources = resources;
    this.renewed = renewed;
    this.client = client;
    this.settings = settings;
    this.keystore = reader.text("decant.keystore").map(Path::of);
    this.secret =
        watches.of(
            client.secrets().inNamespace(settings.namespace()).withField("metadata.name", SECRET));
    this.frontProxy =
        watches.of(
            client
                .configMaps()
                .inNamespace(FRONT_PROXY.namespace())
                .withField("metadata.name", FRONT_PROXY.name()));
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
    return new Grants(signer(), callbacks.installation());
  }

  /** What a client of Decant should trust, as PEM text; empty until the keys are loaded. */
  public Optional<String> authorities() {
    return Optional.of(authorities).filter(pem -> !pem.isEmpty());
  }

  public FrontProxy frontProxy() {
    return new FrontProxy(frontProxy.get(FRONT_PROXY).map(ConfigMap::getData).orElse(Map.of()));
  }

  /** Reads only caches unless something is due. */
  private void refresh() {
    if (!secret.synced()
        || !callbacks.synced()
        || !frontProxy.synced()
        || !resources.configs().synced()) {
      return;
    }
    try {
      Instant now = Instant.now();
      KeyRing keys = load(now);
      ring = keys;
      serve(keys.issuer(now), now);
      String bundle = keys.bundle();
      if (!bundle.equals(authorities)) {
        authorities = bundle;
        renewed.fire(new Renewed());
      }
      callbacks.trust(bundle);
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
    List<String> hosts = hosts();
    FrontProxy proxy = frontProxy();
    List<?> wanted = List.of(issuer.certificate(), hosts, proxy);
    if (keystore.isEmpty()
        || (wanted.equals(issuedFor) && now.isBefore(issuedAt.plus(RENEW_AFTER)))) {
      return;
    }
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setEntry(
        "default",
        issuer.issue(hosts, now, CERTIFICATE_LIFE),
        new KeyStore.PasswordProtection(KEYSTORE_PASSWORD));
    // The server asks clients for a certificate of these authorities.
    proxy.trustIn(store);
    Path draft = Files.createTempFile(keystore.get().getParent(), "keystore", null);
    try (OutputStream out = Files.newOutputStream(draft)) {
      store.store(out, KEYSTORE_PASSWORD);
    }
    Files.move(draft, keystore.get(), StandardCopyOption.ATOMIC_MOVE);
    issuedFor = wanted;
    issuedAt = Instant.now();
  }

  /** Its Services, a forwarded port, and the upload proxy's published address. */
  private List<String> hosts() {
    String proxy = "cdi-uploadproxy." + settings.namespace();
    Optional<String> published =
        resources
            .configs()
            .get(CdiConfig.NAME)
            .map(CdiConfig::getStatus)
            .map(CdiConfig.Status::uploadProxyURL)
            .map(HOST::matcher)
            .filter(Matcher::matches)
            .map(host -> host.group(host.group(1) == null ? 2 : 1));
    return Stream.concat(
            Stream.of(
                "decant." + settings.namespace() + ".svc",
                proxy,
                proxy + ".svc",
                proxy + ".svc.cluster.local",
                "localhost",
                "127.0.0.1"),
            published.stream())
        .distinct()
        .toList();
  }
}
