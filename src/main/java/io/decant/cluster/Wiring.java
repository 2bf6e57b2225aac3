package io.decant.cluster;

import io.decant.api.Labels;
import io.decant.reconcile.Backoff;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedScheduledExecutorService;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.logging.Level;
import org.eclipse.microprofile.config.ConfigProvider;

/** Produces the shared objects that are not beans themselves. */
@ApplicationScoped
public class Wiring {
  private static final Backoff PASS_BACKOFF =
      new Backoff(Duration.ofMillis(100), Duration.ofMinutes(2));

  @SuppressWarnings("NullAway.Init")
  @Resource
  ManagedScheduledExecutorService scheduler;

  @SuppressWarnings("NullAway.Init")
  @Resource
  ManagedThreadFactory threads;

  @Produces
  @Singleton
  ScheduledExecutorService scheduler() {
    return scheduler;
  }

  /**
   * For work that blocks. Its threads carry the application's context, but are not the server's
   * pool, so that slow API calls cannot starve the probes.
   */
  @Produces
  @Singleton
  @Blocking
  ExecutorService blockingPool() {
    return Executors.newCachedThreadPool(threads);
  }

  @Produces
  @Singleton
  SettingsReader settingsReader() {
    return SettingsReader.of(ConfigProvider.getConfig());
  }

  @Produces
  @Singleton
  Settings settings(SettingsReader reader) {
    return Settings.read(reader);
  }

  @Produces
  @Singleton
  WorkQueue queue() {
    return new WorkQueue(
        scheduler, PASS_BACKOFF, fault -> ApiErrors.isStale(fault) ? Level.FINE : Level.WARNING);
  }

  @Produces
  @Singleton
  ApiTraffic traffic() {
    return new ApiTraffic();
  }

  @Produces
  @Singleton
  KubernetesClient client(@Blocking ExecutorService pool, ApiTraffic traffic) {
    Config config = Config.autoConfigure(null);
    // The queue retries with backoff and frees its thread; the client would hold it.
    config.setRequestRetryBackoffLimit(1);
    config.setUserAgent("decant/" + Labels.VERSION);
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withTaskExecutor(pool)
        .withHttpClientBuilderConsumer(http -> http.addOrReplaceInterceptor("traffic", traffic))
        .build();
  }
}
