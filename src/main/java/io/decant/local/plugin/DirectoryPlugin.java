package io.decant.local.plugin;

import io.decant.api.Sizes;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.AgentPlugin;
import io.decant.provision.Agents;
import io.decant.provision.LocalSettings;
import io.decant.provision.Reasons;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpecBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** A folder in the pool: the fastest kind, whose size is counted but not enforced. */
@ApplicationScoped
public class DirectoryPlugin extends AgentPlugin {
  static final String NAME = "directory";

  private final String poolsPath;

  @Inject
  DirectoryPlugin(Agents agents, LocalSettings settings) {
    super(agents, settings);
    poolsPath = settings.poolsPath();
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public PersistentVolumeSpec template(VolumeSpec wanted, boolean block) {
    if (block || !wanted.fsType().isEmpty()) {
      throw Reasons.invalid(
          "The directory plugin has no "
              + (block ? "Block mode" : "fsType")
              + "; use the image plugin.");
    }
    return new PersistentVolumeSpecBuilder()
        .addToCapacity("storage", Sizes.quantity(wanted.bytes()))
        .withNewLocal()
        .withPath(String.join("/", poolsPath, wanted.pool(), "volumes", wanted.name(), "data"))
        .endLocal()
        .build();
  }
}
