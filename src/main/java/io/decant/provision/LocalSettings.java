package io.decant.provision;

import io.decant.local.plugin.Plugins;
import io.decant.protocol.VolumeSpec;
import io.decant.runtime.SettingsReader;
import io.decant.runtime.Starting;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.nio.file.Path;
import java.util.Optional;

/** The provisioner's settings, other than the choice of plugin that {@link Plugins} checks. */
@ApplicationScoped
public class LocalSettings {
  private final double overcommit;
  private final String poolsPath;

  @Inject
  LocalSettings(SettingsReader reader) {
    overcommit =
        reader
            .parse(
                "decant.local.overcommit",
                "a number from 0.1 to 100",
                text -> Optional.of(Double.valueOf(text)).filter(n -> n >= 0.1 && n <= 100))
            .orElse(1.0);
    poolsPath =
        reader
            .parse(
                "decant.local.pools.path",
                "an absolute path",
                text ->
                    Optional.of(Path.of(text).normalize())
                        .filter(Path::isAbsolute)
                        .map(Path::toString))
            .orElse(VolumeSpec.POOLS);
  }

  /** Observing makes the container create this bean, and so check its setting, in time. */
  void register(@Observes Starting event) {}

  /** How many times its size a pool may promise. */
  public double overcommit() {
    return overcommit;
  }

  /** The folder on each node that the agent sees as {@link VolumeSpec#POOLS}. */
  public String poolsPath() {
    return poolsPath;
  }
}
