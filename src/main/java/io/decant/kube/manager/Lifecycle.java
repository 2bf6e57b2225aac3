package io.decant.kube.manager;

import io.decant.api.Labels;
import io.decant.runtime.JsonLog;
import io.decant.runtime.Settings;
import io.decant.runtime.SettingsReader;
import io.decant.runtime.Starting;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.BeforeDestroyed;
import jakarta.enterprise.context.Initialized;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.logging.Logger;

/** Starts the controller in order: settings, caches, lease, passes. */
@ApplicationScoped
public class Lifecycle {
  private static final Logger LOG = Logger.getLogger(Lifecycle.class.getName());

  private final Instance<ControllerManager> manager;
  private final Instance<Settings> settings;
  private final Event<Starting> starting;
  private volatile boolean started;

  @Inject
  Lifecycle(
      Instance<ControllerManager> manager, Instance<Settings> settings, Event<Starting> starting) {
    this.manager = manager;
    this.settings = settings;
    this.starting = starting;
  }

  public boolean started() {
    return started;
  }

  void start(@Observes @Initialized(ApplicationScoped.class) Object context) {
    JsonLog.install();
    try {
      LOG.info("Decant " + Labels.VERSION + " starts with " + settings.get());
      starting.fire(new Starting());
    } catch (SettingsReader.InvalidSetting invalid) {
      // The server would run on without its application; ending it shows the cause in the pod.
      LOG.severe(invalid.getMessage());
      Runtime.getRuntime().halt(1);
    }
    manager.get().start();
    started = true;
  }

  void stop(@Observes @BeforeDestroyed(ApplicationScoped.class) Object context) {
    if (started) {
      manager.get().stop();
    }
  }
}
