package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.e2e.storage.DriverClass;
import io.decant.e2e.storage.TestStorage;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Transfers;
import java.util.Arrays;
import java.util.List;

/** Clones that the storage system makes: Decant's driver, or those of {@code DECANT_CSI_DRIVER}. */
final class StorageCloneCases {
  private StorageCloneCases() {}

  static List<Case> all() {
    return List.of(
        cloneCase("csi-clone", "CSI clone of small.raw", 0.9),
        cloneCase("snapshot", "Snapshot clone of small.raw", 3.3));
  }

  private static Case cloneCase(String strategy, String what, double target) {
    return new Case(
        "storage-" + strategy,
        (rig, sandbox) -> {
          DriverClass storage = DriverClass.in(sandbox, TestStorage.preferring(strategy));
          Claim source =
              TransferCases.imported(storage.claim(sandbox, "source"), rig.url("small.raw"));
          double[] seconds = new double[3];
          Claim[] clones = new Claim[seconds.length];
          for (int run = 0; run < seconds.length; run++) {
            Claim.Builder request =
                Populators.cloning(storage.claim(sandbox, "clone-" + run), source);
            seconds[run] = Rig.time(() -> Transfers.follow(request.create()));
            clones[run] = new Claim(sandbox, "clone-" + run, false);
            assertThat(clones[run].annotation(Annotations.CLONE_TYPE)).isEqualTo(strategy);
          }
          rig.check("small.raw", clones);
          Arrays.sort(seconds);
          return List.of(Row.absolute(what + ", median of 3", seconds[1], target, "s"));
        });
  }
}
