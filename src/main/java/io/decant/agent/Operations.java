package io.decant.agent;

import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentCommand.OnVolume;
import io.decant.protocol.AgentReply;
import io.decant.protocol.AgentReply.Result;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Runs commands so that no two touch one volume at once, and so that a long copy or deletion never
 * holds up the controller: it hears {@link Result#BUSY}, and asks again.
 */
final class Operations {
  private static final Duration PATIENCE = Duration.ofSeconds(1);
  private static final Ending BUSY = new Ending(Result.BUSY, "The node is working on the volume.");

  private record Ending(Result result, String message) {}

  private record Task(OnVolume command, Thread thread, CompletableFuture<Ending> ending) {}

  private final Store store;

  /** By volume name: what runs, or has ended and was not yet collected. */
  private final Map<String, Task> tasks = new HashMap<>();

  Operations(Store store) {
    this.store = store;
  }

  AgentReply submit(AgentCommand command) throws IOException {
    return switch (command) {
      case AgentCommand.Survey _ -> {
        store.restore();
        yield new AgentReply(Result.DONE, "", store.usage(), store.volumes());
      }
      case OnVolume onVolume -> {
        Ending ending = taskFor(onVolume).map(this::collect).orElse(BUSY);
        List<AgentReply.Stored> concerned = store.find(onVolume.volume()).stream().toList();
        yield new AgentReply(ending.result(), ending.message(), store.usage(), concerned);
      }
    };
  }

  /** Empty while another task is in the way. */
  private synchronized Optional<Task> taskFor(OnVolume command) {
    String name = command.volume().name();
    Task earlier = tasks.get(name);
    if (earlier != null && earlier.command().equals(command)) {
      return Optional.of(earlier);
    }
    if (earlier != null
        && sourceOf(earlier.command()).isPresent()
        && (command instanceof AgentCommand.Abandon || command instanceof AgentCommand.Delete)) {
      earlier.thread().interrupt();
    }
    if (tasks.values().stream()
        .anyMatch(task -> !task.ending().isDone() && collide(task.command(), command))) {
      return Optional.empty();
    }
    var ending = new CompletableFuture<Ending>();
    // A virtual thread in a long native call would hold up those that answer requests.
    Thread thread = Thread.ofPlatform().daemon().start(() -> run(command, ending));
    var task = new Task(command, thread, ending);
    tasks.put(name, task);
    return Optional.of(task);
  }

  /** Clones and snapshots of one source do not collide with each other. */
  private static boolean collide(OnVolume one, OnVolume other) {
    return touches(one, other.volume().name()) || touches(other, one.volume().name());
  }

  private static boolean touches(OnVolume command, String name) {
    return command.volume().name().equals(name) || sourceOf(command).equals(Optional.of(name));
  }

  private static Optional<String> sourceOf(OnVolume command) {
    return switch (command) {
      case AgentCommand.Clone clone -> Optional.of(clone.source());
      case AgentCommand.Snapshot snapshot -> Optional.of(snapshot.source());
      default -> Optional.empty();
    };
  }

  private Ending collect(Task task) {
    Ending ending =
        task.ending()
            .copy()
            .completeOnTimeout(BUSY, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
            .join();
    if (ending.result() != Result.BUSY) {
      synchronized (this) {
        tasks.remove(task.command().volume().name(), task);
      }
    }
    return ending;
  }

  private void run(OnVolume command, CompletableFuture<Ending> ending) {
    try {
      ending.complete(new Ending(Result.DONE, store.execute(command)));
    } catch (Refusal refusal) {
      ending.complete(new Ending(refusal.result(), refusal.reason()));
    } catch (PoolFullException full) {
      ending.complete(new Ending(Result.NO_ROOM, String.valueOf(full.getMessage())));
    } catch (IOException | UncheckedIOException fault) {
      System.err.printf(
          "%s of %s failed: %s%n",
          command.getClass().getSimpleName(), command.volume().name(), fault);
      ending.complete(
          new Ending(
              Result.FAILED,
              String.valueOf(
                  (fault instanceof UncheckedIOException wrapper
                          ? Objects.requireNonNull(wrapper.getCause())
                          : fault)
                      .getMessage())));
    } finally {
      ending.complete(new Ending(Result.FAILED, "The agent hit a fault; its log has the details."));
    }
  }
}
