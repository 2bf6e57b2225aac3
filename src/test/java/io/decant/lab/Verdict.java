package io.decant.lab;

import io.decant.transfer.request.StatusMarks;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Judges the state in which a trial has left its scenario. */
final class Verdict {
  private static final Pattern LEFTOVER =
      Pattern.compile(
          "^(Pod|Secret|VolumeSnapshot \\S+/tmp)|tmp-|prime-|deleting|finalizers \\[[^]]");
  private static final Pattern REFUSAL =
      Pattern.compile(
          "decant.io/reason=(TargetNotEmpty|ErrIncompatiblePVC),.*decant.io/state=Failed");

  private Verdict() {}

  /** {@code undisturbed} is how the workflow ends without a fault. */
  static boolean endedWell(Trial trial, List<String> undisturbed) {
    List<String> found = trial.scenario().state();
    if (trial.rewritten()
        && found.stream().noneMatch(line -> line.contains(Simulation.REWRITTEN))) {
      return false;
    }
    if (trial.workflow().replacesClaim()) {
      return comparable(trial, found).equals(wanted(trial, undisturbed))
          || wasTooLateToCancel(trial, found, undisturbed)
          || refusedUnmarkedClaim(trial, found, undisturbed);
    }
    return comparable(trial, found).equals(wanted(trial, undisturbed))
        || stoppedSafely(trial, found);
  }

  private static boolean wasTooLateToCancel(
      Trial trial, List<String> found, List<String> undisturbed) {
    return trial.struck()
        && trial.fault().deletes()
        && found.equals(
            undisturbed.stream()
                .filter(line -> !line.matches("(VolumeMove|NodeDrain|ObjectTransfer) .*"))
                .toList());
  }

  /**
   * A transferred claim has only its marks to say that it was filled. Without them it must arrive
   * whole all the same, and the request must say that it is held up.
   */
  private static boolean refusedUnmarkedClaim(
      Trial trial, List<String> found, List<String> undisturbed) {
    return trial.fault().isTenants()
        && trial.workflow() == Workflow.TRANSFER_DATA_VOLUME
        && comparable(trial, found)
            .equals(
                comparable(trial, undisturbed).stream()
                    .map(line -> line.replace("target Succeeded 100.0%", "target Pending N/A"))
                    .map(line -> line.replace(" scenario Complete", " scenario Pending"))
                    .toList());
  }

  static String difference(Trial trial, List<String> undisturbed) {
    List<String> whole = trial.scenario().state();
    List<String> found = comparable(trial, whole);
    List<String> wanted = wanted(trial, undisturbed);
    List<String> missing = new ArrayList<>(wanted);
    found.forEach(missing::remove);
    List<String> extra =
        IntStream.range(0, found.size())
            .filter(at -> !wanted.contains(found.get(at)))
            .mapToObj(whole::get)
            .toList();
    return trial + "\n  unexpected: " + extra + "\n  missing: " + missing;
  }

  private static List<String> wanted(Trial trial, List<String> undisturbed) {
    return trial.struck() && trial.fault().deletes()
        ? comparable(trial, trial.withoutRequest())
        : comparable(trial, undisturbed);
  }

  /**
   * Without what the fault changes by right: the count of restarts, the source's state, a tenant's
   * text.
   */
  private static List<String> comparable(Trial trial, List<String> state) {
    Fault fault = trial.fault();
    if (fault.deletes()) {
      // A workload may have stopped before its move was cancelled.
      return state.stream().map(line -> line.replace(MoveScenario.UNFINISHED, "gold")).toList();
    }
    if (!fault.hitsWorker()
        && !fault.writesSource()
        && !fault.isTenants()
        && fault != Fault.WORKLOAD_RESTARTED
        && fault != Fault.PAUSED) {
      return state;
    }
    return state.stream()
        .map(
            line ->
                line.replace(Simulation.REWRITTEN, "").replaceAll("restarts[ =]\\w+", "restarts"))
        .map(line -> fault.isTenants() ? withoutAnnotations(line) : line)
        .toList();
  }

  private static String withoutAnnotations(String line) {
    return line.replaceFirst("(?s) \\{.*", "");
  }

  /**
   * Decant cannot vouch for a volume once its record is destroyed, or a writer may have overlapped
   * the copy. It must then refuse by name, or leave the claim to the tenant who marked it as
   * filled. A DataVolume heeds such marks only on a claim in place that looks like a restored one.
   */
  private static boolean stoppedSafely(Trial trial, List<String> state) {
    boolean unvouched = trial.lostItsRecord() || trial.fault() == Fault.SOURCE_WRITTEN;
    if (state.stream().anyMatch(line -> LEFTOVER.matcher(withoutAnnotations(line)).find())) {
      return false;
    }
    PersistentVolumeClaim target = trial.scenario().target();
    boolean marksCount =
        state.stream().anyMatch(line -> line.startsWith("DataVolume "))
            ? trial.looksRestored() && trial.workflow() == Workflow.COPY_IN_PLACE_WITH_TWO_PODS
            : trial.lostItsRecord();
    return (marksCount && target != null && StatusMarks.sayFilled(target))
        || (unvouched && state.stream().anyMatch(REFUSAL.asPredicate()));
  }
}
