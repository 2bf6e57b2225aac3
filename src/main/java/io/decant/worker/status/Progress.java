package io.decant.worker.status;

import io.decant.protocol.Report;
import io.decant.protocol.Report.State;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What is known so far about the running job. Any thread may add to it. */
public class Progress {
  private static final int MAX_MESSAGE = 500;

  private final RateLimiter limiter;
  private long startedNanos = System.nanoTime();
  private long done;
  private long moved;
  private long total = Report.UNKNOWN;
  private long virtualSize = Report.UNKNOWN;
  private Map<String, String> labels = Map.of();
  private String noticeReason = "";
  private String notice = "";
  private String fault = "";
  private @Nullable Warning warning;

  private record Warning(String reason, String message) {}

  public Progress() {
    this(new RateLimiter(() -> 0));
  }

  public Progress(RateLimiter limiter) {
    this.limiter = limiter;
  }

  /** Counts bytes that were moved, which also ends any fault. It waits for the rate limit. */
  public void advance(long bytes) {
    boolean limitChanged = limiter.pass(bytes);
    synchronized (this) {
      if (limitChanged) {
        startedNanos = System.nanoTime();
        moved = 0;
      }
      done += bytes;
      moved += bytes;
      fault = "";
    }
  }

  /** Forgets the attempt so far, for one that has nothing to do with it. */
  public synchronized void reset() {
    startedNanos = System.nanoTime();
    done = 0;
    moved = 0;
    total = Report.UNKNOWN;
    virtualSize = Report.UNKNOWN;
    noticeReason = "";
    notice = "";
    fault = "";
    warning = null;
  }

  /** Sets the count without adding to the rate: for a resumption, a restart or a skipped hole. */
  public synchronized void jumpTo(long bytes) {
    done = bytes;
  }

  public synchronized long done() {
    return done;
  }

  public synchronized void total(long bytes) {
    total = bytes;
  }

  public synchronized void virtualSize(long bytes) {
    virtualSize = bytes;
  }

  public synchronized void labels(Map<String, String> forClaim) {
    labels = Map.copyOf(forClaim);
  }

  /** Something that the controller turns into an event. It stays in every running report. */
  public synchronized void notice(String reason, String message) {
    if (!message.equals(notice) && !message.isEmpty()) {
      Log.info(message);
    }
    noticeReason = reason;
    notice = message;
  }

  /** Something that the user should know of a job that succeeds. */
  public synchronized void warn(String reason, String message) {
    warning = new Warning(reason, message);
  }

  /** A fault that is being retried. It shows until bytes move again. */
  public synchronized void fault(String message) {
    Log.fault(oneLine(message));
    fault = message;
  }

  /** Like a fault, but nothing to log. */
  public synchronized void waiting(String message) {
    fault = message;
  }

  public synchronized Report running() {
    return fault.isEmpty()
        ? report(State.RUNNING, noticeReason, notice)
        : report(State.RUNNING, "", fault);
  }

  public synchronized Report succeeded() {
    total = total == Report.UNKNOWN ? done : total;
    done = total;
    return warning == null
        ? report(State.SUCCEEDED, "", "")
        : report(State.SUCCEEDED, warning.reason(), warning.message());
  }

  public synchronized Report failed(Failure failure) {
    labels = Map.of();
    return report(failure.state(), failure.reason(), failure.getMessage());
  }

  private Report report(State state, String reason, String message) {
    double seconds = Math.max(0.001, (System.nanoTime() - startedNanos) / 1e9);
    long shown = total == Report.UNKNOWN ? done : Math.min(done, total);
    return new Report(
        state,
        reason,
        oneLine(message),
        shown,
        total,
        (long) (moved / seconds),
        virtualSize,
        labels);
  }

  /** Messages quote names from untrusted images, and must fit a termination message. */
  private static String oneLine(String message) {
    var line = new StringBuilder();
    for (int i = 0; i < Math.min(message.length(), MAX_MESSAGE); i++) {
      char each = message.charAt(i);
      line.append(Character.isISOControl(each) ? ' ' : each);
    }
    return message.length() > MAX_MESSAGE ? line + "..." : line.toString();
  }
}
