package io.decant.lab;

/** What befalls a run once the controller's Nth write has been applied. */
enum Fault {
  NONE,
  /** The controller hears no reply and writes no more, and a new one starts with empty memory. */
  CRASH,
  /** The controller hears no reply, and goes on. */
  LOST_REPLY,
  /**
   * The cache of the kind just written stands still for a while, and a resync wakes the request
   * meanwhile.
   */
  STALE_CACHE,
  /**
   * That kind's events are lost until the watch expires, so the controller never sees the states
   * between.
   */
  DROPPED_EVENTS,
  /** The user deletes the request. */
  DELETION,
  /** Both a deletion and a crash. */
  DELETION_WHILE_DOWN,
  /** The worker's pod is deleted half-way. */
  WORKER_LOST,
  /** The controller crashes, and the worker's pod is deleted once it has finished. */
  WORKER_LOST_WHILE_DOWN,
  /** The controller crashes, and the finished worker's temporary claims are deleted. */
  TEMPORARY_LOST_WHILE_DOWN,
  /** The worker stops half-way, with a fault that may pass. */
  WORKER_FAILED,
  /** The controller crashes, and the worker reports its end only when another has taken over. */
  WORKER_LATE,
  /** A pod mounts the source and writes to it, and ends later. */
  SOURCE_WRITTEN,
  /**
   * The controller crashes, and the source is written in the middle of a copy by a pod that it
   * never sees.
   */
  SOURCE_WRITTEN_WHILE_DOWN,
  /** A pod that was scheduled already takes the claim that is being moved, and writes if it can. */
  WORKLOAD_RESTARTED,

  /** The user pauses the request, and later lets it go on. */
  PAUSED,

  /** The tenant forges every annotation and label of Decant's but the record. */
  TENANT_FORGES,
  /** The tenant removes every one but the record. */
  TENANT_REMOVES,
  /** The tenant forges some and removes some, chosen by a seed, and often the record too. */
  TENANT_EDITS;

  boolean crashes() {
    return switch (this) {
      case CRASH,
          DELETION_WHILE_DOWN,
          WORKER_LOST_WHILE_DOWN,
          TEMPORARY_LOST_WHILE_DOWN,
          WORKER_LATE,
          SOURCE_WRITTEN_WHILE_DOWN ->
          true;
      default -> false;
    };
  }

  boolean deletes() {
    return this == DELETION || this == DELETION_WHILE_DOWN;
  }

  boolean hitsWorker() {
    return this == WORKER_LOST
        || this == WORKER_LOST_WHILE_DOWN
        || this == TEMPORARY_LOST_WHILE_DOWN
        || this == WORKER_FAILED
        || this == WORKER_LATE;
  }

  boolean writesSource() {
    return this == SOURCE_WRITTEN || this == SOURCE_WRITTEN_WHILE_DOWN;
  }

  boolean isTenants() {
    return this == TENANT_FORGES || this == TENANT_REMOVES || this == TENANT_EDITS;
  }

  boolean appliesTo(Workflow workflow) {
    return this != NONE
        && (!deletes() || workflow != Workflow.DELETE_LOCAL_SNAPSHOT)
        // Deleted half-way, it leaves the claim without a DataVolume.
        && (!deletes() || workflow != Workflow.TRANSFER_DATA_VOLUME)
        && (this != WORKLOAD_RESTARTED
            || workflow == Workflow.MOVE
            || workflow == Workflow.MOVE_IN_USE)
        && (this != PAUSED || (workflow.hasWorker() && workflow != Workflow.CRON))
        && (!hitsWorker() || workflow.hasWorker())
        && (!writesSource() || workflow.readsClaim())
        && (!isTenants() || !workflow.content().isEmpty());
  }
}
