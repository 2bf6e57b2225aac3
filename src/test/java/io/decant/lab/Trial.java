package io.decant.lab;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * One workflow with one fault after one write. It counts the writes for its scenario, and strikes.
 */
final class Trial {
  private final Workflow workflow;
  private final Fault fault;
  private final int afterWrite;
  private final Scenario scenario;
  private final List<String> writes = new ArrayList<>();
  private final List<Runnable> heldEvents = new ArrayList<>();
  private final HostileTenant tenant;
  private List<String> before = List.of();
  private boolean begun;
  private volatile boolean struck;
  private volatile boolean recovered;
  private volatile boolean rewritten;
  private volatile String blindTo = "";

  Trial(Workflow workflow, Fault fault, int afterWrite, Scenario scenario) {
    this.workflow = workflow;
    this.fault = fault;
    this.afterWrite = afterWrite;
    this.scenario = scenario;
    this.tenant =
        new HostileTenant(
            scenario.simulation(),
            scenario.name(),
            fault,
            (workflow.name() + afterWrite).hashCode());
  }

  Workflow workflow() {
    return workflow;
  }

  Fault fault() {
    return fault;
  }

  Scenario scenario() {
    return scenario;
  }

  /** False if the run needed fewer writes than the one that the fault waited for. */
  boolean struck() {
    return struck;
  }

  synchronized List<String> writes() {
    return List.copyOf(writes);
  }

  void begin() {
    synchronized (this) {
      begun = true;
      before = scenario.state();
    }
    workflow.request(scenario);
  }

  /** What is there when nothing is left of the request: its source, unchanged. */
  synchronized List<String> withoutRequest() {
    return workflow.hasNoSource() ? List.of() : before;
  }

  /** Whether a workload has written to the claim that is moved, which must then keep that. */
  boolean rewritten() {
    return rewritten;
  }

  /** Whether the controller is, as far as this scenario can tell, dead. */
  boolean silenced() {
    return struck && fault.crashes() && !recovered;
  }

  /**
   * Lets a write happen unless the controller is dead, and says whether it hears the reply.
   *
   * @param apply says whether the write took effect
   */
  synchronized boolean write(String what, String resource, BooleanSupplier apply) {
    if (silenced()) {
      return false;
    }
    boolean due = begun && !recovered && !struck && writes.size() + 1 == afterWrite;
    // The write's own event may come before its reply does.
    blindTo =
        due && (fault == Fault.STALE_CACHE || fault == Fault.DROPPED_EVENTS) ? resource : blindTo;
    if (!apply.getAsBoolean() || !begun) {
      return true;
    }
    writes.add(what);
    if (!due) {
      return true;
    }
    if (fault.deletes()) {
      scenario.delete();
    } else if (fault.isTenants()) {
      tenant.edit();
    } else if (fault == Fault.PAUSED) {
      scenario.pause(true);
    } else if (fault == Fault.WORKLOAD_RESTARTED) {
      rewritten = scenario.moves().restartWorkload();
    } else if (fault == Fault.SOURCE_WRITTEN) {
      scenario.startWriter();
    } else if (fault.hitsWorker() || fault.writesSource()) {
      scenario.simulation().armed.put(scenario.name(), fault);
    }
    struck = true;
    return !fault.crashes() && fault != Fault.LOST_REPLY;
  }

  void event(String resource, Runnable deliver) {
    synchronized (heldEvents) {
      if (!resource.equals(blindTo)) {
        deliver.run();
      } else if (fault == Fault.STALE_CACHE) {
        heldEvents.add(deliver);
      }
    }
  }

  /** Whether the fault has happened, or keeps the controller from getting as far as its write. */
  boolean disturbed() {
    return struck || !blindTo.isEmpty();
  }

  /** Whether the tenant has destroyed the transfer's record. */
  boolean lostItsRecord() {
    return struck && tenant.editsRecord();
  }

  boolean looksRestored() {
    return struck && tenant.leftNoTrace();
  }

  synchronized void recover() {
    if (struck && fault == Fault.SOURCE_WRITTEN) {
      scenario.stopWriter();
    }
    if (struck && fault == Fault.PAUSED) {
      scenario.pause(false);
    }
    if (struck && fault == Fault.WORKLOAD_RESTARTED) {
      scenario.moves().stopRestartedWorkload();
    }
    if (fault.crashes() && fault != Fault.WORKER_LATE) {
      scenario.simulation().armed.remove(scenario.name());
    }
    synchronized (heldEvents) {
      recovered = true;
      blindTo = "";
      heldEvents.forEach(Runnable::run);
      heldEvents.clear();
    }
  }

  @Override
  public synchronized String toString() {
    String write = struck ? writes.get(afterWrite - 1) : "not reached";
    return "%s, %s after write %d (%s), in %s"
        .formatted(workflow, fault, afterWrite, write, scenario.name());
  }
}
