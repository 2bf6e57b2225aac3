package io.decant.transfer.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.decant.api.Key;
import io.decant.api.Strategy;
import io.decant.protocol.Job;
import io.decant.transfer.model.Source;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class DryRunTest {
  private static final Planner PLANNER = new Planner();

  /** A CSI clone that nothing stands in the way of, until a test changes it. */
  private static final class Case {
    boolean inPlace;
    boolean awaitsConsumer;
    boolean block;
    boolean expands = true;
    boolean fromSnapshot;
    boolean snapshotClass = true;
    boolean reachable = true;
    boolean inUseAllowed;
    long bytes = 100;
    String driver = "csi";
    String writer;
    Strategy override;
    Strategy preferred = Strategy.CSI_CLONE;

    Facts facts() {
      return new Facts(
          new Facts.Target(
              inPlace,
              "fast",
              new Facts.Storage("csi", true, expands),
              awaitsConsumer,
              bytes,
              block,
              Job.Content.DISK),
          new Facts.Cloning(
              new Source.Stored(fromSnapshot, new Key("images", "fedora")),
              new Facts.SourceState(
                  null,
                  writer,
                  driver,
                  "golden",
                  100,
                  100,
                  false,
                  Job.Content.DISK,
                  snapshotClass && !fromSnapshot,
                  reachable),
              new Facts.Wishes(null, null, override, preferred, false, inUseAllowed, false)));
    }
  }

  private static DryRun.Answer answer(Consumer<Case> change) {
    Case asked = new Case();
    change.accept(asked);
    return DryRun.answer(PLANNER, asked.facts());
  }

  @Test
  void nothingIsFasterThanACsiClone() {
    assertThat(answer(_ -> {}).ruledOut()).isEmpty();
  }

  @Test
  void eachFasterStrategyNamesAllThatWouldEnableIt() {
    assertThat(answer(asked -> asked.block = true).ruledOut())
        .extracting(DryRun.Rejection::strategy, DryRun.Rejection::reason, DryRun.Rejection::remedy)
        .containsExactly(
            tuple(
                "csi-clone",
                "IncompatibleVolumeModes",
                "Give the target the volume mode Filesystem."),
            tuple(
                "snapshot",
                "IncompatibleVolumeModes",
                "Give the target the volume mode Filesystem. Set spec.cloneStrategy of StorageProfile fast to snapshot."));
  }

  @Test
  void anOverrideIsNamedInPlaceOfTheProfile() {
    assertThat(answer(asked -> asked.override = Strategy.SNAPSHOT).ruledOut())
        .extracting(DryRun.Rejection::remedy)
        .containsExactly("Set spec.cloneStrategyOverride of the CDI object to csi-clone.");
  }

  @Test
  void aWaitComesWithThePlanThatFollowsIt() {
    DryRun.Answer answer = answer(asked -> asked.writer = "images/vm");

    assertThat(answer.halt().reason()).isEqualTo("CloneSourceInUse");
    assertThat(answer.plan().strategy()).contains(Strategy.CSI_CLONE);
  }

  @Test
  void aFailureComesWithNoPlan() {
    DryRun.Answer answer = answer(asked -> asked.bytes = 99);

    assertThat(answer.halt().reason()).isEqualTo("CloneValidationFailed");
    assertThat(answer.plan()).isNull();
  }

  @Test
  void everyAnswerIsThePlannersAndEveryCauseHasARemedy() {
    Random random = new Random(9);
    Set<String> reasons = new TreeSet<>();
    for (int round = 0; round < 5000; round++) {
      Case asked = new Case();
      asked.inPlace = random.nextInt(8) == 0;
      asked.awaitsConsumer = random.nextBoolean();
      asked.block = random.nextInt(4) == 0;
      asked.expands = random.nextBoolean();
      asked.fromSnapshot = random.nextInt(4) == 0;
      asked.snapshotClass = random.nextBoolean();
      asked.reachable = random.nextInt(4) != 0;
      asked.inUseAllowed = random.nextInt(4) == 0;
      asked.bytes = 100L + random.nextInt(2);
      asked.driver = random.nextInt(4) == 0 ? "other" : "csi";
      asked.override =
          random.nextBoolean() ? null : List.of(Strategy.values()).get(random.nextInt(3));
      asked.preferred = List.of(Strategy.values()).get(random.nextInt(3));
      DryRun.Answer answer = DryRun.answer(PLANNER, asked.facts());
      asked.awaitsConsumer = false;

      assertThat(answer.plan()).isEqualTo(PLANNER.plan(asked.facts()));
      for (DryRun.Rejection faster : answer.ruledOut()) {
        reasons.add(faster.reason());
        assertThat(faster.remedy()).doesNotContain("that cause", "null");
      }
    }
    assertThat(reasons)
        .contains(
            "CloneInUse",
            "IncompatibleProvisioners",
            "IncompatibleTopology",
            "IncompatibleVolumeModes",
            "NoPopulator",
            "NoProvisionerMatch",
            "NoVolumeExpansion",
            "NoVolumeSnapshotClass",
            "NotPreferred");
  }
}
