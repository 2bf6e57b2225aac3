package io.decant.protocol;

import java.util.List;

/**
 * An agent's answer.
 *
 * @param message a sentence for the user; if the result is {@link Result#DONE}, what was asked for
 * @param volumes all of them after a survey; otherwise the one concerned, if it exists
 */
public record AgentReply(
    Result result, String message, List<PoolUsage> pools, List<Stored> volumes) {

  /** How a command ended. */
  public enum Result {
    DONE,
    /** It is under way, or waits for another. */
    BUSY,
    /** The pool is too full, missing or unusable; another node's may do. */
    NO_ROOM,
    /** The volume is not there. */
    ABSENT,
    /** It cannot be done while a pod writes to the source. */
    IN_USE,
    FAILED
  }

  /** The life of a volume's storage. */
  public enum State {
    BUILDING,
    PREPARED,
    PUBLISHED,
    SET_ASIDE,
    SNAPSHOT;

    /** Whether it holds nothing that cannot be made again. */
    public boolean isUnfinished() {
      return this == BUILDING || this == PREPARED;
    }

    /** Whether a pod may ever have written to it. */
    public boolean wasMountable() {
      return this == PUBLISHED || this == SET_ASIDE;
    }
  }

  /** A volume in a pool. */
  public record Stored(VolumeSpec spec, State state) {}

  /**
   * A pool's filesystem, in bytes.
   *
   * @param promised the sizes of the volumes on it, those of other pools included
   */
  public record PoolUsage(String name, long capacity, long free, long promised) {
    /** The largest volume that may be added. */
    public long room(double overcommit) {
      return Math.max(
          0, Math.min((long) (capacity * overcommit) - promised, (long) (free * overcommit)));
    }
  }
}
