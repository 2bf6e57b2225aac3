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
  DELETION_WHILE_DOWN;

  boolean crashes() {
    return this == CRASH || this == DELETION_WHILE_DOWN;
  }

  boolean deletes() {
    return this == DELETION || this == DELETION_WHILE_DOWN;
  }
}
