package io.decant.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The times of one side of a comparison, in seconds and sorted. */
record Rounds(List<Double> seconds) {
  private static final int COUNT = 3;

  /** One side. It checks its bytes in the last round, which takes longer than the work. */
  interface Side {
    double seconds(boolean last);
  }

  /** The sides take turns, so that a machine whose speed drifts favours none. */
  static List<Rounds> of(Side... sides) {
    List<List<Double>> times = Stream.of(sides).<List<Double>>map(_ -> new ArrayList<>()).toList();
    for (int round = 1; round <= COUNT; round++) {
      for (int side = 0; side < sides.length; side++) {
        times.get(side).add(sides[side].seconds(round == COUNT));
      }
    }
    return times.stream().map(Rounds::new).toList();
  }

  static Row race(String what, Side decant, String name, Side yardstick, double targetRatio) {
    List<Rounds> sides = of(yardstick, decant);
    return Row.relative(what, sides.getLast(), name, sides.getFirst(), targetRatio);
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
