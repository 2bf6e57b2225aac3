package io.decant.local.claim;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.local.plugin.Plugins;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.Reasons;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A StorageClass's parameters. Names and values may have any letter case and surrounding spaces.
 *
 * @param fsType empty for the plugin's own choice
 */
public record ClassParameters(String plugin, String pool, String fsType) {

  static ClassParameters ofPlugin(String plugin) {
    return new ClassParameters(plugin, VolumeSpec.DEFAULT_POOL, "");
  }

  public static ClassParameters of(StorageClass storageClass) {
    Map<String, String> given = new HashMap<>();
    storageClass
        .getParameters()
        .forEach(
            (name, value) -> {
              String key = plain(name).replace("csi.storage.k8s.io/fstype", "fstype");
              if (!Set.of("plugin", "pool", "fstype").contains(key)) {
                throw Reasons.invalid(
                    "StorageClass %s has the unknown parameter \"%s\"; there are plugin, pool and fsType."
                        .formatted(Meta.name(storageClass), name));
              }
              Meta.text(value).ifPresent(text -> given.put(key, plain(text)));
            });
    String pool = given.getOrDefault("pool", VolumeSpec.DEFAULT_POOL);
    if (!VolumeSpec.isName(pool)) {
      throw Reasons.invalid(
          "pool is \"%s\" but must be the name of a folder beside the default pool: letters, digits and inner hyphens."
              .formatted(pool));
    }
    String plugin = given.getOrDefault("plugin", Plugins.AUTO);
    if (storageClass.getProvisioner().equals(CsiDriver.NAME)) {
      if (!plugin.equals(Plugins.AUTO) && !plugin.equals(CsiDriver.PLUGIN)) {
        throw Reasons.invalid(
            "plugin is \"%s\", but %s serves only images; use the provisioner %s for others."
                .formatted(plugin, CsiDriver.NAME, Claims.LOCAL_PROVISIONER));
      }
      plugin = CsiDriver.PLUGIN;
    }
    return new ClassParameters(plugin, pool, given.getOrDefault("fstype", ""));
  }

  private static String plain(String text) {
    return text.strip().toLowerCase(Locale.ROOT);
  }
}
