package io.decant.transfer.plan;

import static io.decant.api.Strategy.COPY;
import static io.decant.api.Strategy.CSI_CLONE;
import static io.decant.api.Strategy.SNAPSHOT;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Key;
import io.decant.api.Strategy;
import io.decant.protocol.Job;
import io.decant.reconcile.Halt;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.Source;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The planner's whole table. Each row changes a clone that could go by any strategy. */
class PlannerTest {
  private static final String BY_COPY = "HostClone Rebind";
  private static final String BY_SNAPSHOT = "Snapshot SnapshotClone PrepClaim Rebind";
  private static final String BY_CSI = "CSIClone PrepClaim Rebind";
  private static final String RESTORE = "SnapshotClone PrepClaim Rebind";
  private static final String RESTORE_AND_COPY = "SnapshotClone* PrepClaim* HostClone Rebind";

  static Stream<Arguments> table() {
    return Stream.of(
        row("nothing preferred", _ -> {}, BY_SNAPSHOT),
        row("profile: csi-clone", c -> c.preferred = CSI_CLONE, BY_CSI),
        row("profile: copy", c -> c.preferred = COPY, BY_COPY),
        row(
            "override before profile",
            c -> {
              c.override = CSI_CLONE;
              c.preferred = COPY;
            },
            BY_CSI),
        row(
            "record before override and table",
            c -> {
              c.recorded = CSI_CLONE;
              c.override = COPY;
              c.driver = "other";
            },
            BY_CSI),
        row(
            "record outlives the source",
            c -> {
              c.recorded = SNAPSHOT;
              c.exists = false;
            },
            BY_SNAPSHOT),
        row("in place", c -> c.inPlace = true, "HostClone, because NoPopulator"),
        row(
            "in place, whatever is recorded",
            c -> {
              c.inPlace = true;
              c.recorded = SNAPSHOT;
            },
            "HostClone"),
        row("class unset", c -> c.className = null, "Waiting: NoStorageClass"),
        row("class empty", c -> c.className = "", "Retry: ErrClaimNotValid"),
        row("class missing", c -> c.classExists = false, "Retry: ErrClaimNotValid"),
        row("provisioner without populators", c -> c.populators = false, "Retry: NoPopulator"),
        row("source absent", c -> c.exists = false, "Waiting: CloneWithoutSource"),
        row("source unbound", c -> c.notReady = "is not bound yet", "Waiting: CloneSourceNotReady"),
        row("source in use", c -> c.writer = "db-0", "Waiting: CloneSourceInUse"),
        row(
            "in use, allowed",
            c -> {
              c.writer = "db-0";
              c.inUseAllowed = true;
              c.preferred = CSI_CLONE;
            },
            BY_SNAPSHOT),
        row(
            "in use, allowed, other mode",
            c -> {
              c.writer = "db-0";
              c.inUseAllowed = true;
              c.block = true;
            },
            "Snapshot* " + RESTORE_AND_COPY + ", because IncompatibleVolumeModes"),
        row(
            "in use, allowed, no snapshots",
            c -> {
              c.writer = "db-0";
              c.inUseAllowed = true;
              c.snapshots = false;
            },
            "Waiting: CloneSourceInUse"),
        row("no consumer", c -> c.awaitsConsumer = true, "Waiting: WaitForFirstConsumer"),
        row("smaller target", c -> c.request = 9, "Failed: CloneValidationFailed"),
        row(
            "smaller target, permissive",
            c -> {
              c.request = 9;
              c.permissive = true;
            },
            BY_SNAPSHOT),
        row(
            "content types differ",
            c -> c.sourceContent = Job.Content.ARCHIVE,
            "Failed: ErrIncompatiblePVC"),
        row(
            "archive changes mode",
            c -> {
              c.sourceContent = c.content = Job.Content.ARCHIVE;
              c.block = true;
            },
            "Failed: ErrIncompatiblePVC"),
        row(
            "no snapshot class",
            c -> c.snapshots = false,
            BY_COPY + ", because NoVolumeSnapshotClass"),
        row(
            "csi-clone needs none",
            c -> {
              c.snapshots = false;
              c.preferred = CSI_CLONE;
            },
            BY_CSI),
        row(
            "snapshot across drivers",
            c -> c.driver = "other",
            BY_COPY + ", because NoVolumeSnapshotClass"),
        row(
            "csi-clone across drivers",
            c -> {
              c.driver = "other";
              c.preferred = CSI_CLONE;
            },
            BY_COPY + ", because IncompatibleProvisioners"),
        row(
            "modes before expansion",
            c -> {
              c.block = true;
              c.request = 11;
              c.expands = false;
            },
            BY_COPY + ", because IncompatibleVolumeModes"),
        row("larger target", c -> c.request = 11, BY_SNAPSHOT),
        row(
            "larger target, no expansion",
            c -> {
              c.request = 11;
              c.expands = false;
            },
            BY_COPY + ", because NoVolumeExpansion"),
        row("same size, no expansion", c -> c.expands = false, BY_SNAPSHOT),
        row(
            "consumer on another node",
            c -> c.reachable = false,
            BY_COPY + ", because IncompatibleTopology"),
        row(
            "local, consumer on another node",
            c -> {
              c.reachable = false;
              c.sharesCopy = true;
            },
            "NodeCopy PrepClaim Rebind, because IncompatibleTopology"),
        row(
            "local, other node and mode",
            c -> {
              c.reachable = false;
              c.sharesCopy = c.block = true;
            },
            BY_COPY + ", because IncompatibleVolumeModes"),
        row(
            "local, other node, in use",
            c -> {
              c.reachable = false;
              c.sharesCopy = c.inUseAllowed = true;
            },
            "Snapshot* " + RESTORE_AND_COPY + ", because IncompatibleTopology"),
        row(
            "snapshot, override ignored",
            c -> {
              c.fromSnapshot = true;
              c.override = COPY;
            },
            RESTORE),
        row(
            "snapshot absent",
            c -> {
              c.fromSnapshot = true;
              c.exists = false;
            },
            "Waiting: CloneWithoutSource"),
        row(
            "snapshot of another driver",
            c -> {
              c.fromSnapshot = true;
              c.driver = "other";
            },
            RESTORE_AND_COPY + ", because NoProvisionerMatch"),
        row(
            "snapshot, expansion before modes",
            c -> {
              c.fromSnapshot = true;
              c.block = true;
              c.request = 11;
              c.expands = false;
            },
            RESTORE_AND_COPY + ", because NoVolumeExpansion"),
        row(
            "snapshot of another mode",
            c -> {
              c.fromSnapshot = true;
              c.block = true;
            },
            RESTORE_AND_COPY + ", because IncompatibleVolumeModes"),
        row("import", c -> c.importing = true, "Import Rebind"),
        row(
            "import in place, with no class",
            c -> {
              c.importing = c.inPlace = true;
              c.className = null;
            },
            "Import"),
        row(
            "archive into a device",
            c -> {
              c.importing = c.block = true;
              c.content = Job.Content.ARCHIVE;
            },
            "Failed: ErrIncompatiblePVC"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("table")
  void decides(String name, Consumer<Situation> change, String expected) {
    Situation situation = new Situation();
    change.accept(situation);
    assertThat(decision(situation.facts())).as(name).isEqualTo(expected);
  }

  /** A star marks a phase that works on the restored copy of a snapshot. */
  private static String decision(Facts facts) {
    try {
      Plan plan = new Planner().plan(facts);
      return plan.steps().stream()
              .map(step -> step.phase().text() + (step.role() == ClaimRole.RESTORED ? "*" : ""))
              .collect(joining(" "))
          + plan.fallback().map(fallback -> ", because " + fallback.reason()).orElse("");
    } catch (Halt halt) {
      return halt.outcome().getClass().getSimpleName() + ": " + halt.outcome().reason();
    }
  }

  private static Arguments row(String name, Consumer<Situation> change, String expected) {
    return Arguments.of(name, change, expected);
  }

  static final class Situation {
    boolean importing;
    boolean inPlace;
    String className = "fast";
    boolean classExists = true;
    boolean populators = true;
    boolean expands = true;
    boolean awaitsConsumer;
    long request = 10;
    boolean block;
    Job.Content content = Job.Content.DISK;
    Strategy recorded;
    Strategy override;
    Strategy preferred = SNAPSHOT;
    boolean permissive;
    boolean inUseAllowed;
    boolean sharesCopy;
    boolean fromSnapshot;
    boolean exists = true;
    String notReady;
    String writer;
    String driver = "csi";
    Job.Content sourceContent = Job.Content.DISK;
    boolean snapshots = true;
    boolean reachable = true;

    Facts facts() {
      var storage = classExists ? new Facts.Storage("csi", populators, expands) : null;
      var target =
          new Facts.Target(inPlace, className, storage, awaitsConsumer, request, block, content);
      var source =
          new Facts.SourceState(
              notReady,
              writer,
              driver,
              "fast",
              fromSnapshot ? 0 : 10,
              10,
              false,
              sourceContent,
              snapshots && !fromSnapshot,
              reachable);
      var wishes =
          new Facts.Wishes(
              recorded == null ? null : new CloneChoice(recorded, false, null, false, null),
              null,
              override,
              preferred,
              permissive,
              inUseAllowed,
              sharesCopy);
      var origin = new Source.Stored(fromSnapshot, new Key("golden", "source"));
      return new Facts(
          target, importing ? null : new Facts.Cloning(origin, exists ? source : null, wishes));
    }
  }
}
