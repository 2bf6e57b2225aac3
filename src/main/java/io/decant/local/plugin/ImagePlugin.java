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
import java.util.List;

/** A file behind a loop device: Block mode, or a filesystem with an enforced size. */
@ApplicationScoped
public class ImagePlugin extends AgentPlugin {
  static final String NAME = "image";

  @Inject
  ImagePlugin(Agents agents, LocalSettings settings) {
    super(agents, settings);
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public PersistentVolumeSpec template(VolumeSpec wanted, boolean block) {
    String fsType = wanted.fsType().isEmpty() ? "ext4" : wanted.fsType();
    long smallestFilesystem =
        switch (fsType) {
          case "ext4" -> 16 * Sizes.MIB;
          case "xfs" -> 300 * Sizes.MIB;
          default -> throw Reasons.invalid("fsType is \"" + fsType + "\" but must be ext4 or xfs.");
        };
    long bytes = Math.max(Sizes.roundUpToMib(wanted.bytes()), block ? 0 : smallestFilesystem);
    return new PersistentVolumeSpecBuilder()
        .addToCapacity("storage", Sizes.quantity(bytes))
        .withNewLocal(block ? null : fsType, VolumeSpec.DEVICES + "/" + wanted.name())
        // A clone has its source's UUID, which XFS would refuse to mount beside it.
        .withMountOptions(!block && fsType.equals("xfs") ? List.of("nouuid") : List.of())
        .build();
  }
}
