package io.decant.api;

import io.fabric8.kubernetes.api.model.Quantity;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Byte counts: reading them, showing them, and allowing for a filesystem's overhead. */
public final class Sizes {
  public static final long MIB = 1 << 20;

  private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");
  private static final BigDecimal LARGEST = BigDecimal.valueOf(Long.MAX_VALUE / 4);

  /** Arithmetic on a long number, or on one such as {@code 1e-99999999}, takes minutes. */
  static final String ABSURD = "[eE][-+]?[0-9]{3}|.{40}";

  private static final Predicate<String> IS_ABSURD = Pattern.compile(ABSURD).asPredicate();

  private Sizes() {}

  /** Rounded up, and capped far above any real volume so that arithmetic cannot overflow. */
  public static long bytes(Quantity quantity) {
    if (IS_ABSURD.test(quantity.toString())) {
      throw new IllegalArgumentException("The quantity is out of range.");
    }
    return quantity.getNumericalAmount().min(LARGEST).setScale(0, RoundingMode.CEILING).longValue();
  }

  /** The {@code storage} entry of a resource list, or 0. */
  public static long storage(@Nullable Map<String, Quantity> resources) {
    Quantity storage = resources == null ? null : resources.get("storage");
    return storage == null ? 0 : bytes(storage);
  }

  public static Quantity quantity(long bytes) {
    return new Quantity(bytes % MIB == 0 ? bytes / MIB + "Mi" : Long.toString(bytes));
  }

  public static long roundUpToMib(long bytes) {
    return Math.ceilDiv(bytes, MIB) * MIB;
  }

  /** The size of a Filesystem volume that holds a disk of {@code diskBytes}. */
  public static long required(long diskBytes, double overhead) {
    return BigDecimal.valueOf(roundUpToMib(diskBytes))
        .multiply(BigDecimal.ONE.add(BigDecimal.valueOf(overhead)))
        .setScale(0, RoundingMode.CEILING)
        .longValueExact();
  }

  /** The largest disk for which {@link #required} gives no more than {@code claimBytes}. */
  public static long usable(long claimBytes, double overhead) {
    return (long) Math.ceil(claimBytes / (1 + overhead)) / MIB * MIB;
  }

  /** The size of an ext4 or XFS that holds a disk. No share of a small one covers its journal. */
  public static long withJournal(long diskBytes) {
    return roundUpToMib(required(diskBytes, 0.03)) + 112 * MIB;
  }

  /** For example {@code 1.5 GiB}. */
  public static String human(long bytes) {
    if (bytes < 1024) {
      return bytes + " B";
    }
    int power = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
    return String.format(
        Locale.ROOT, "%.1f %s", bytes / (double) (1L << (10 * power)), UNITS.get(power - 1));
  }
}
