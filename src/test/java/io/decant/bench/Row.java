package io.decant.bench;

import java.util.List;

/** A line of the table, which is Markdown. */
record Row(
    String what, String measured, String yardstick, String ratio, String target, String verdict) {
  private static final String LAYOUT = "| %-17s | %-40s | %22s | %-44s | %6s | %8s | %-6s |";

  static final String HEADER =
      LAYOUT.formatted("Case", "What", "Decant", "Yardstick", "Ratio", "Target", "")
          + "\n"
          + LAYOUT.formatted("", "", "", "", "", "", "").replace(' ', '-');

  /** Something timed in the same run, to which a case's time is compared. */
  record Yardstick(String name, double seconds) {}

  static Row relative(String what, double seconds, Yardstick yardstick, double targetRatio) {
    return relative(
        what,
        new Rounds(List.of(seconds)),
        yardstick.name(),
        new Rounds(List.of(yardstick.seconds())),
        targetRatio);
  }

  static Row relative(
      String what, Rounds decant, String name, Rounds yardstick, double targetRatio) {
    double ratio = decant.median() / yardstick.median();
    return new Row(
        what,
        decant.text(),
        name + " " + yardstick.text(),
        "%.2fx".formatted(ratio),
        targetRatio + "x",
        verdict(ratio <= targetRatio));
  }

  static Row beyond(
      String what, Rounds decant, String name, Rounds yardstick, double targetSeconds) {
    double more = decant.median() - yardstick.median();
    return new Row(
        what,
        decant.text(),
        name + " " + yardstick.text(),
        "%+.2f s".formatted(more),
        "+" + targetSeconds + " s",
        verdict(more <= targetSeconds));
  }

  static Row absolute(String what, double value, double target, String unit) {
    return new Row(
        what,
        "%.2f %s".formatted(value, unit),
        "",
        "",
        target + " " + unit,
        verdict(value <= target));
  }

  static Row share(String what, double iops, double ownIops, int targetPercent) {
    return new Row(
        what,
        "%.0f/s".formatted(iops),
        "the pool itself %.0f/s".formatted(ownIops),
        "%.0f%%".formatted(100 * iops / ownIops),
        targetPercent + "%",
        verdict(100 * iops >= targetPercent * ownIops));
  }

  static Row noTarget(String what, double seconds) {
    return new Row(what, seconds(seconds), "", "", "", "");
  }

  static Row failure() {
    return new Row("", "", "", "", "", "FAILED");
  }

  String format(String caseName) {
    return LAYOUT.formatted(caseName, what, measured, yardstick, ratio, target, verdict);
  }

  private static String seconds(double seconds) {
    return "%.2f s".formatted(seconds);
  }

  private static String verdict(boolean met) {
    return met ? "met" : "MISSED";
  }
}
