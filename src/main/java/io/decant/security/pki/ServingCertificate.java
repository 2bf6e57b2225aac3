package io.decant.security.pki;

import io.decant.api.CdiConfig;
import io.decant.kube.ApiErrors;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.runtime.PeriodicTasks;
import io.decant.runtime.Settings;
import io.decant.runtime.SettingsReader;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;

/** Keeps this replica's certificate fresh, and has the API server trust its authority. */
@ApplicationScoped
public class ServingCertificate {
  private static final Logger LOG = Logger.getLogger(ServingCertificate.class.getName());
  private static final Pattern HOST =
      Pattern.compile("(?:\\w+://)?(?:([\\w.-]+)|\\[([\\p{XDigit}:.]+)]).*");
  private static final Duration LIFE = Duration.ofDays(30);
  private static final Duration RENEW_AFTER = Duration.ofDays(1);

  /** As in the server's configuration. */
  private static final char[] KEYSTORE_PASSWORD = "decant".toCharArray();

  private final Settings settings;
  private final Optional<Path> keystore;
  private final KeyRingStore keys;
  private final FrontProxyWatch frontProxy;
  private final CaBundleInjector injector;
  private final CustomResourceCaches resources;
  private volatile boolean ready;
  private List<?> issuedFor = List.of();
  private Instant issuedAt = Instant.EPOCH;

  @Inject
  ServingCertificate(
      Settings settings,
      SettingsReader reader,
      KeyRingStore keys,
      FrontProxyWatch frontProxy,
      CaBundleInjector injector,
      CustomResourceCaches resources) {
    this.settings = settings;
    this.keystore = reader.text("decant.keystore").map(Path::of);
    this.keys = keys;
    this.frontProxy = frontProxy;
    this.injector = injector;
    this.resources = resources;
  }

  void start(@Observes Starting event, PeriodicTasks tasks) {
    tasks.every(Duration.ofMillis(500), this::refresh);
  }

  /** Whether the API server can call this replica's webhook. */
  public boolean ready() {
    return ready;
  }

  /** Reads only caches unless something is due. */
  private void refresh() {
    if (!keys.synced()
        || !injector.synced()
        || !frontProxy.synced()
        || !resources.configs().synced()) {
      return;
    }
    try {
      Instant now = Instant.now();
      serve(keys.refresh(now).issuer(now), now);
      injector.trust(keys.authorities(), keys.signer());
      ready = true;
    } catch (GeneralSecurityException
        | IOException
        | JMException
        | KubernetesClientException fault) {
      boolean lostRace = fault instanceof RuntimeException refusal && ApiErrors.isStale(refusal);
      LOG.log(
          lostRace ? Level.FINE : Level.WARNING, "Keys and certificates were not refreshed", fault);
    }
  }

  private void serve(CertificateAuthority issuer, Instant now)
      throws GeneralSecurityException, IOException, JMException {
    List<String> hosts = hosts();
    FrontProxy proxy = frontProxy.current();
    List<?> wanted = List.of(issuer.certificate(), hosts, proxy);
    if (keystore.isEmpty()
        || (wanted.equals(issuedFor) && now.isBefore(issuedAt.plus(RENEW_AFTER)))) {
      return;
    }
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    store.setEntry(
        "default",
        issuer.issue(hosts, now, LIFE),
        new KeyStore.PasswordProtection(KEYSTORE_PASSWORD));
    // The server asks clients for a certificate of these authorities.
    proxy.trustIn(store);
    Path draft = Files.createTempFile(keystore.get().getParent(), "keystore", null);
    try (OutputStream out = Files.newOutputStream(draft)) {
      store.store(out, KEYSTORE_PASSWORD);
    }
    Files.move(draft, keystore.get(), StandardCopyOption.ATOMIC_MOVE);
    reload(keystore.get());
    issuedFor = wanted;
    issuedAt = Instant.now();
  }

  /** Returns once the server has read the file again. */
  private static void reload(Path file) throws IOException, JMException {
    String paths = Collection.class.getName();
    ManagementFactory.getPlatformMBeanServer()
        .invoke(
            new ObjectName("WebSphere:service=com.ibm.ws.kernel.filemonitor.FileNotificationMBean"),
            "notifyFileChanges",
            new Object[] {List.of(), List.of(file.toRealPath().toString()), List.of()},
            new String[] {paths, paths, paths});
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
