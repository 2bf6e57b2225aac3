package io.decant.worker.copy;

import io.decant.protocol.Job;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Socket;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Log;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** How the two pods of a copy find each other. */
final class Rendezvous {
  private static final Duration POLL = Duration.ofMillis(20);
  private static final Duration CONNECT = Duration.ofSeconds(3);

  /** Past this many unfinished handshakes, the oldest is dropped. */
  private static final int MAX_CALLERS = 32;

  private Rendezvous() {}

  /** Waits for the one caller that knows the key. Others are dropped, and delay nobody. */
  static Link accept(Job.Receive job, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    var callers = new ArrayDeque<Socket>();
    var winner = new CompletableFuture<TlsSession>();
    try (Socket listener = Socket.listen(job.port())) {
      var context = TlsSession.Context.of(SharedKey.read(job.keyFile(), true));
      progress.waiting("Waiting for the source pod to connect");
      for (long start = System.nanoTime(); !winner.isDone(); ) {
        giveUpAfter(start, retryPolicy, "the source pod did not connect");
        Optional<Socket> caller = listener.accept(POLL);
        if (caller.isPresent()) {
          if (callers.size() == MAX_CALLERS) {
            callers.remove().interrupt();
          }
          callers.add(caller.get());
          caller.get().timeOutAfter(retryPolicy.stall());
          Thread.ofPlatform().daemon().start(() -> greet(context, caller.get(), winner));
        }
      }
    }
    return new Link(winner.join(), retryPolicy);
  }

  private static void greet(
      TlsSession.Context context, Socket caller, CompletableFuture<TlsSession> winner) {
    try {
      var session = new TlsSession(context, caller);
      if (!winner.complete(session)) {
        session.close();
      }
    } catch (IOException stranger) {
      Log.info("Dropped a connection: " + stranger.getMessage());
    }
  }

  static Link connect(Job.Send job, RetryPolicy retryPolicy, Progress progress) throws IOException {
    var context = TlsSession.Context.of(SharedKey.read(job.keyFile(), false));
    String problem = "the target pod has no address";
    int failedHandshakes = 0;
    progress.waiting("Waiting for the target pod");
    for (long start = System.nanoTime(); ; RetryPolicy.sleep(POLL)) {
      giveUpAfter(start, retryPolicy, problem);
      Optional<InetAddress> peer = peer(job.peerFile());
      try {
        if (peer.isPresent()) {
          Socket socket = Socket.connect(peer.get(), job.port(), CONNECT);
          socket.timeOutAfter(retryPolicy.stall());
          return new Link(new TlsSession(context, socket), retryPolicy);
        }
      } catch (OsError notListening) {
        problem = Failure.describe(notListening);
        progress.waiting("Waiting for the target pod: " + problem);
      } catch (Failure handshake) {
        retryPolicy.pauseOrThrow(handshake, ++failedHandshakes, progress);
      }
    }
  }

  private static Optional<InetAddress> peer(String file) throws IOException {
    String text;
    try {
      text = Files.readString(Path.of(file)).strip();
    } catch (NoSuchFileException notYet) {
      return Optional.empty();
    }
    try {
      return text.isEmpty() ? Optional.empty() : Optional.of(InetAddress.ofLiteral(text));
    } catch (IllegalArgumentException e) {
      throw Failure.retry("InvalidJob", "the target pod's address is not one: " + text);
    }
  }

  private static void giveUpAfter(long start, RetryPolicy retryPolicy, String problem)
      throws Failure {
    if (System.nanoTime() - start > retryPolicy.peer().toNanos()) {
      throw Failure.retry(
          "NetworkError", "gave up after " + retryPolicy.peer().toSeconds() + " s: " + problem);
    }
  }
}
