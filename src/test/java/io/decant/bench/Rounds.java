package io.decant.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleSupplier;

/** The times of one side of a comparison, in seconds and sorted. */
record Rounds(List<Double> seconds) {
  private static final int COUNT = 3;

  /** The two sides take turns, so that a machine whose speed drifts favours neither. */
  static Row race(
      String what,
      DoubleSupplier decant,
      String name,
      DoubleSupplier yardstick,
      double targetRatio) {
    List<Double> ours = new ArrayList<>();
    List<Double> theirs = new ArrayList<>();
    for (int round = 0; round < COUNT; round++) {
      theirs.add(yardstick.getAsDouble());
      ours.add(decant.getAsDouble());
    }
    return Row.relative(what, new Rounds(ours), name, new Rounds(theirs), targetRatio);
  }

  Rounds {
    seconds = seconds.stream().sorted().toList();
  }

  double median() {
    return seconds.get(seconds.size() / 2);
  }

  String text() {
    return "%.2f s".formatted(median())
        + (seconds.size() == 1
            ? ""
            : " (%.1f to %.1f)".formatted(seconds.getFirst(), seconds.getLast()));
  }
}
