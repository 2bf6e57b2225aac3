package io.decant.transfer.model;

import io.decant.api.Strategy;
import org.jspecify.annotations.Nullable;

/**
 * How a clone is made. Once it is on record, it holds, and so does the clone's source.
 *
 * @param throughSnapshot whether the source may be in use, and so is read through a snapshot
 * @param fallback why the preferred strategy is not used
 * @param twoPods whether one pod for both volumes of a copy has been tried and found no node
 * @param nodeCopy the claim that a copy is cloned from; empty until one is chosen, and null if the
 *     source itself is copied
 */
public record CloneChoice(
    Strategy strategy,
    boolean throughSnapshot,
    @Nullable String fallback,
    boolean twoPods,
    @Nullable String nodeCopy) {
  public CloneChoice withNodeCopy(@Nullable String name) {
    return new CloneChoice(strategy, throughSnapshot, fallback, twoPods, name);
  }

  public CloneChoice inTwoPods() {
    return new CloneChoice(strategy, throughSnapshot, fallback, true, nodeCopy);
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
