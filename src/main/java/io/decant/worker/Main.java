package io.decant.worker;

import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Wire;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RateLimiter;
import io.decant.worker.status.RetryPolicy;
import io.decant.worker.status.Ticker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Runs the job in the environment, as a pod does, or else the command line. */
public final class Main {
  private static final Path TERMINATION_LOG = Path.of("/dev/termination-log");

  private Main() {}

  public static void main(String[] arguments) {
    String limitFile = System.getenv(Job.RATE_LIMIT_VARIABLE);
    var worker =
        new Worker(
            Path.of(System.getenv().getOrDefault("TMPDIR", "/tmp")),
            RetryPolicy.DEFAULT,
            limitFile == null
                ? new Progress()
                : new Progress(RateLimiter.following(Path.of(limitFile))));
    String job = System.getenv(Job.VARIABLE);
    System.exit(
        job == null || arguments.length > 0
            ? ShellCommand.run(worker, arguments)
            : exitStatus(runInPod(worker, job)));
  }

  static int exitStatus(Report report) {
    return switch (report.state()) {
      case SUCCEEDED -> 0;
      case FAILED -> 1;
      case RETRY, RUNNING -> 75;
    };
  }

  static Report runInPod(Worker worker, String encodedJob) {
    Report report;
    try (var _ = new Ticker(Duration.ofSeconds(1), () -> print(worker.progress().running()))) {
      report = worker.run(Wire.job(encodedJob));
    } catch (IllegalArgumentException e) {
      String problem = "$" + Job.VARIABLE + " does not hold a job: " + e.getMessage();
      report = worker.progress().failed(Failure.permanent("InvalidJob", problem));
    }
    print(report);
    if (report.state() != Report.State.SUCCEEDED) {
      Log.fault(report.reason() + ": " + report.message());
    }
    try {
      if (Files.exists(TERMINATION_LOG)) {
        Files.writeString(TERMINATION_LOG, Wire.encode(report));
      }
    } catch (IOException e) {
      Log.fault("cannot write " + TERMINATION_LOG + ": " + e);
    }
    return report;
  }

  private static void print(Report report) {
    System.out.println(Wire.encode(report));
  }
}
