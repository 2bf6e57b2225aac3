package io.decant.transfer.model;

import io.decant.api.Strategy;
import org.jspecify.annotations.Nullable;

/**
 * How a clone is made. Once it is on record, it holds, and so does the clone's source.
 *
 * @param throughSnapshot whether the source may be in use, and so is read through a snapshot
 * @param fallback why the preferred strategy is not used
 * @param twoPods whether one pod for both volumes of a copy has been tried and found no node
 */
public record CloneChoice(
    Strategy strategy, boolean throughSnapshot, @Nullable String fallback, boolean twoPods) {

  public CloneChoice inTwoPods() {
    return new CloneChoice(strategy, throughSnapshot, fallback, true);
  }

  /** Why it is this strategy, in one sentence. */
  public String explain(boolean fromSnapshot, @Nullable String className) {
    if (fallback != null) {
      return fallback;
    }
    if (strategy == Strategy.SNAPSHOT && fromSnapshot) {
      return "The source is a snapshot that the storage system can restore.";
    }
    if (strategy == Strategy.SNAPSHOT && throughSnapshot) {
      return "The source may be in use, so it is read through a snapshot.";
    }
    return "It is the preferred strategy for storage class "
        + className
        + ", and nothing rules it out.";
  }
}
