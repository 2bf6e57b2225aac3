package io.decant.local.plugin;

import io.decant.provision.LocalVolume;
import io.decant.provision.Reasons;
import io.decant.provision.VolumePlugin;
import io.decant.runtime.SettingsReader;
import io.decant.runtime.Starting;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Finds a plugin by name. */
@ApplicationScoped
public class Plugins {
  /** Directories for Filesystem claims, and images for Block claims. */
  public static final String AUTO = "auto";

  private final Map<String, VolumePlugin> byName = new TreeMap<>();
  private final String forAnnotatedClaims;

  @Inject
  Plugins(Instance<VolumePlugin> beans, SettingsReader settings) {
    beans.forEach(plugin -> byName.put(plugin.name(), plugin));
    forAnnotatedClaims =
        settings.choice("decant.local.plugin", choices().toArray(String[]::new)).orElse(AUTO);
  }

  /** Observing makes the container create this bean, and so check its setting, in time. */
  void register(@Observes Starting event) {}

  /** The setting that stands in for a class's parameter when a claim has no class. */
  public String forAnnotatedClaims() {
    return forAnnotatedClaims;
  }

  public VolumePlugin choose(String name, boolean block) {
    return named(name.equals(AUTO) ? (block ? ImagePlugin.NAME : DirectoryPlugin.NAME) : name);
  }

  public VolumePlugin of(LocalVolume volume) {
    return named(volume.spec().plugin());
  }

  private VolumePlugin named(String name) {
    VolumePlugin plugin = byName.get(name);
    if (plugin == null) {
      throw Reasons.invalid(
          "plugin is \"" + name + "\" but must be one of " + String.join(", ", choices()) + ".");
    }
    return plugin;
  }

  private List<String> choices() {
    return Stream.concat(Stream.of(AUTO), byName.keySet().stream()).toList();
  }
}
