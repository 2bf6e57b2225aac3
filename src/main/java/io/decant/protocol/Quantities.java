package io.decant.protocol;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Writes a size as a manifest would, so that a user can compare it or paste it. */
public final class Quantities {
  private static final List<String> BINARY = List.of("", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei");
  private static final List<String> DECIMAL = List.of("", "k", "M", "G", "T", "P", "E");
  private static final long MIB = 1 << 20;

  private Quantities() {}

  /** Exact, as in {@code 10Gi} or {@code 500M}; or else rounded up, as in {@code 1085.45Mi}. */
  public static String text(long bytes) {
    if (bytes >= MIB && bytes % MIB != 0 && bytes % 1_000_000 != 0) {
      return BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(MIB), 2, RoundingMode.CEILING)
          + "Mi";
    }
    String binary = inUnits(bytes, 1024, BINARY);
    String decimal = inUnits(bytes, 1000, DECIMAL);
    return bytes % MIB != 0 && decimal.length() < binary.length() ? decimal : binary;
  }

  private static String inUnits(long bytes, int step, List<String> units) {
    int power = 0;
    long count = bytes;
    for (; count > 0 && count % step == 0; count /= step) {
      power++;
    }
    return count + units.get(power);
  }
}
