package io.decant.kube.manager;

import io.decant.api.Labels;
import io.decant.kube.ApiErrors;
import io.decant.kube.ApiTraffic;
import io.decant.kube.cache.CacheTrimmer;
import io.decant.kube.cache.LenientSerialization;
import io.decant.kube.cache.ListTrimmer;
import io.decant.runtime.Backoff;
import io.decant.runtime.Blocking;
import io.decant.runtime.Settings;
import io.decant.runtime.SettingsReader;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import java.util.logging.Level;

/** Produces the shared objects that are not beans themselves. */
@ApplicationScoped
public class SharedObjectProducer {
  private static final Backoff PASS_BACKOFF =
      new Backoff(Duration.ofMillis(100), Duration.ofMinutes(2));

  @Produces
  @Singleton
  Settings settings(SettingsReader reader) {
    return Settings.read(reader);
  }

  @Produces
  @Singleton
  WorkQueue queue(ScheduledExecutorService scheduler) {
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
  KubernetesClient client(
      Config config, @Blocking ExecutorService pool, ApiTraffic traffic, Settings settings) {
    var trimmer = new CacheTrimmer(settings.namespace());
    // The queue retries with backoff and frees its thread; the client would hold it.
    config.setRequestRetryBackoffLimit(1);
    // It doubles five times, so the caches are back within 8 s of an outage's end.
    config.setWatchReconnectInterval(250);
    config.setUserAgent("decant/" + Labels.VERSION);
    return new KubernetesClientBuilder()
        .withConfig(config)
        .withKubernetesSerialization(new LenientSerialization(trimmer))
        .withTaskExecutor(pool)
        .withHttpClientBuilderConsumer(
            http ->
                http.addOrReplaceInterceptor("traffic", traffic)
                    .addOrReplaceInterceptor("lists", new ListTrimmer(trimmer)))
        .build();
  }
}
