package io.decant.runtime;

import io.fabric8.kubernetes.client.Config;
import jakarta.annotation.Resource;
import jakarta.enterprise.concurrent.ManagedScheduledExecutorService;
import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.eclipse.microprofile.config.ConfigProvider;

/** What the application server and the pod provide. Every other bean runs in any CDI container. */
@ApplicationScoped
public class ServerResources {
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
  Config apiServer() {
    return Config.autoConfigure(null);
  }

  @Produces
  @Singleton
  Deadlines deadlines() {
    return Deadlines.STANDARD;
  }
}
