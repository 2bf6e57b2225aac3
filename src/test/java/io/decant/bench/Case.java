package io.decant.bench;

import io.decant.e2e.support.Sandbox;
import java.util.List;
import java.util.Locale;

/** One benchmark. It checks its own result, and throws if that is wrong. */
record Case(String name, Measurement measurement) {
  interface Measurement {
    List<Row> run(Rig rig, Sandbox sandbox);
  }

  /** So {@code import} selects every import. */
  boolean answersTo(String word) {
    String plain = word.strip().toLowerCase(Locale.ROOT);
    return name.equals(plain) || name.startsWith(plain + "-");
  }
}
