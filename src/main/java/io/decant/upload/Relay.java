package io.decant.upload;

import io.decant.protocol.Report;
import io.decant.protocol.UploadWire;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Passes one file on to its worker through a fixed buffer, and brings back the verdict. */
final class Relay {
  /** With its length, a frame fills whole TLS records. */
  static final int FRAME = 128 << 10;

  /** A slow client's bytes go on after this long, so that progress shows. */
  private static final Duration GATHER = Duration.ofMillis(200);

  private final WorkerConnection line;
  private final Payload payload;
  private final CompletableFuture<Optional<Report>> verdict;
  private final byte[] frame = new byte[FRAME];
  private long received;
  private boolean ended;

  Relay(WorkerConnection line, Payload payload, Executor threads) {
    this.line = line;
    this.payload = payload;
    this.received = payload.part().offset();
    // A worker may refuse an image from its first bytes, while the rest is still being sent.
    this.verdict =
        CompletableFuture.supplyAsync(
            () -> {
              try (line) {
                return line.verdict();
              }
            },
            threads);
  }

  /** Waits for the worker up to {@code patience} after the last byte. */
  Delivery run(Duration patience) throws InterruptedException {
    boolean sent = send();
    Optional<Report> report;
    try {
      report = verdict.get(patience.toMillis(), TimeUnit.MILLISECONDS);
    } catch (TimeoutException converting) {
      if (sent) {
        return new Delivery(false, received);
      }
      report = Optional.empty();
    } catch (ExecutionException broken) {
      report = Optional.empty();
    }
    Report last =
        report.orElseThrow(
            () ->
                new Refused(
                    500,
                    "The claim's worker stopped before it finished: continue the upload, or send it again."));
    if (last.state() == Report.State.RUNNING) {
      return new Delivery(false, received);
    }
    if (last.state() != Report.State.SUCCEEDED) {
      throw new Refused(
          last.state() == Report.State.FAILED ? 400 : 500, last.reason() + ": " + last.message());
    }
    return new Delivery(true, received);
  }

  /** False if the worker stopped listening first. */
  private boolean send() {
    try {
      for (int length = gather(); length > 0; length = gather()) {
        line.send(frame, length);
      }
      line.send(frame, received < payload.part().size() ? UploadWire.PAUSE : UploadWire.END);
      return true;
    } catch (IOException hungUp) {
      return false;
    }
  }

  /** Reads the next frame, which is empty only after a complete request. */
  private int gather() {
    int end = Integer.BYTES;
    long deadline = System.nanoTime() + GATHER.toNanos();
    try {
      while (!ended && end < FRAME && (end == Integer.BYTES || System.nanoTime() < deadline)) {
        int count = payload.bytes().read(frame, end, FRAME - end);
        ended = count < 0;
        end += Math.max(0, count);
        received += Math.max(0, count);
      }
    } catch (IOException broken) {
      throw cutOff();
    }
    long size = payload.part().size();
    if (size != Report.UNKNOWN && received > size) {
      throw new Refused(400, "The body goes on past the file's " + size + " bytes.");
    }
    // Only tus may send a file in several requests.
    if (ended && received < size && payload.part().id().isEmpty()) {
      throw cutOff();
    }
    return end - Integer.BYTES;
  }

  private Refused cutOff() {
    return new Refused(
        400, "The upload was cut off after " + received + " bytes: continue it, or send it again.");
  }
}
