package io.decant.lab;

import io.decant.e2e.support.Await;
import io.decant.kube.cache.Watches;
import io.decant.runtime.Blocking;
import io.decant.runtime.Deadlines;
import io.decant.runtime.Leadership;
import io.decant.runtime.ServerResources;
import io.decant.runtime.SettingsReader;
import io.decant.security.pki.ServingCertificate;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.spi.AfterBeanDiscovery;
import jakarta.enterprise.inject.spi.Extension;
import jakarta.enterprise.util.AnnotationLiteral;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;

/**
 * The controller's beans in a CDI container of their own, with empty memory and the shipped
 * account. This starts in a second, where Liberty takes twenty. Only {@link ServerResources} and
 * the HTTP surface are left out.
 */
final class Replica implements AutoCloseable {
  private final ApiProxy proxy;
  private final WeldContainer container;
  private final ScheduledExecutorService scheduler =
      Executors.newScheduledThreadPool(2, Thread.ofPlatform().daemon().factory());

  private static final class BlockingLiteral extends AnnotationLiteral<Blocking>
      implements Blocking {
    private static final long serialVersionUID = 1;
  }

  /** What {@link ServerResources} would produce. */
  static final class Surroundings implements Extension {
    private final Map<Class<?>, Object> beans;

    Surroundings(Map<Class<?>, Object> beans) {
      this.beans = beans;
    }

    void add(@Observes AfterBeanDiscovery discovery) {
      beans.forEach(
          (type, bean) ->
              discovery
                  .addBean()
                  .types(type)
                  .id(type.getName())
                  .scope(Singleton.class)
                  .createWith(_ -> bean));
      discovery
          .addBean()
          .types(ExecutorService.class)
          .qualifiers(new BlockingLiteral())
          .scope(Singleton.class)
          .createWith(_ -> Executors.newCachedThreadPool(Thread.ofPlatform().daemon().factory()));
    }
  }

  /** Each of the {@code defects} is a subclass that takes the place of its bean. */
  Replica(
      ControlPlane plane,
      String name,
      Deadlines deadlines,
      Interference interference,
      List<Class<?>> defects)
      throws IOException, GeneralSecurityException {
    proxy = new ApiProxy(plane, interference);
    Config config =
        new ConfigBuilder(Config.empty())
            .withMasterUrl(proxy.url())
            .withOauthToken(plane.controllerToken())
            .withHttp2Disable(true)
            .withOnlyHttpWatches(true)
            .build();
    Map<String, String> settings =
        Map.of(
            "decant.pod.name",
            name,
            "decant.worker.image",
            "never-run",
            "decant.transfers.per.node",
            "1000",
            "decant.transfers.per.source",
            "1000");
    var reader = new SettingsReader(key -> Optional.ofNullable(settings.get(key)));
    List<Class<?>> beans = beans();
    defects.forEach(defect -> beans.set(beans.indexOf(defect.getSuperclass()), defect));
    container =
        new Weld(UUID.randomUUID().toString())
            .disableDiscovery()
            .skipShutdownHook()
            .addBeanClasses(beans.toArray(Class<?>[]::new))
            .addExtension(
                new Surroundings(
                    Map.of(
                        Config.class,
                        config,
                        SettingsReader.class,
                        reader,
                        Deadlines.class,
                        deadlines,
                        ScheduledExecutorService.class,
                        scheduler)))
            .initialize();
    Await.until(
        name + " to be ready",
        () -> bean(Watches.class).unsynced().isEmpty() && bean(ServingCertificate.class).ready());
  }

  <T> T bean(Class<T> type) {
    return container.select(type).get();
  }

  ApiProxy proxy() {
    return proxy;
  }

  boolean leads() {
    return bean(Leadership.class).leading();
  }

  Replica awaitLead() {
    Await.until("the lease", this::leads);
    return this;
  }

  /** Nothing more reaches the API server, not even the release of the Lease. */
  void kill() {
    proxy.close();
    close();
  }

  /** A clean stop. */
  @Override
  public void close() {
    if (container.isRunning()) {
      KubernetesClient client = bean(KubernetesClient.class);
      container.shutdown();
      client.close();
      scheduler.shutdownNow();
      proxy.close();
    }
  }

  private static List<Class<?>> beans() throws IOException {
    Path classes = Path.of("target/classes");
    try (Stream<Path> files = Files.walk(classes)) {
      return files
          .map(file -> classes.relativize(file).toString())
          .filter(file -> file.matches("io/decant/(?!web/|worker/|agent/)[\\w/]+[.]class"))
          .<Class<?>>map(
              file ->
                  Class.forName(
                      ServerResources.class.getModule(),
                      file.replace(".class", "").replace('/', '.')))
          .filter(
              type ->
                  type.isAnnotationPresent(ApplicationScoped.class)
                      && type != ServerResources.class)
          .collect(Collectors.toCollection(ArrayList::new));
    }
  }
}
