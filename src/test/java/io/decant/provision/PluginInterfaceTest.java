package io.decant.provision;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Sizes;
import io.decant.protocol.VolumeSpec;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.SettingsReader;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpecBuilder;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/**
 * A plugin that was written for the first release, as its manual describes, still compiles and
 * runs.
 */
class PluginInterfaceTest {
  private static final VolumeSpec SPEC =
      new VolumeSpec("default", "pvc-a", "outside", 1 << 20, "", Map.of());

  private static final class OutsidePlugin extends AgentPlugin {
    OutsidePlugin(Agents agents, LocalSettings settings) {
      super(agents, settings);
    }

    @Override
    public String name() {
      return "outside";
    }

    @Override
    public PersistentVolumeSpec template(VolumeSpec wanted, boolean block) {
      if (block) {
        throw Reasons.invalid("No Block mode.");
      }
      return new PersistentVolumeSpecBuilder()
          .addToCapacity("storage", Sizes.quantity(wanted.bytes()))
          .build();
    }

    @Override
    public Outcome provision(LocalVolume volume) {
      return new Outcome.Waiting(
          VolumePlugin.NO_ROOM, "Node " + volume.node() + " is full.", Duration.ofSeconds(1));
    }
  }

  @Test
  void itsOutcomesAndRefusalsAreUnderstood() {
    VolumePlugin plugin =
        new OutsidePlugin(null, new LocalSettings(new SettingsReader(_ -> Optional.empty())));

    assertThat(plugin.provision(new LocalVolume("node", SPEC)).is(Reason.INSUFFICIENT_CAPACITY))
        .isTrue();
    assertThatThrownBy(() -> plugin.template(SPEC, true))
        .isInstanceOfSatisfying(
            Halt.class,
            halt ->
                assertThat(halt.outcome())
                    .isEqualTo(new Outcome.Failed("ProvisioningFailed", "No Block mode.")));
  }
}
