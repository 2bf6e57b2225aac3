package io.decant.provision;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.decant.kube.cache.Changed;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.runtime.Blocking;
import io.decant.runtime.Digests;
import io.decant.runtime.NodeCalls;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks agents for texts that stand for the content of volumes. Requests that were made before a
 * fingerprint was asked for all share it.
 */
@ApplicationScoped
public class VolumeFingerprints {
  private static final Duration ASK_AGAIN = Duration.ofMillis(50);

  /** Says that a volume's fingerprint is not the one known before. */
  public record Renewed() {}

  /** {@code text} is null if the agent could not take it. */
  private record Answer(Instant askedAt, @Nullable String text) {
    /** A failure is not remembered for long. */
    boolean serves(Instant since) {
      return askedAt.isAfter(since)
          && (text != null || askedAt.plusSeconds(30).isAfter(Instant.now()));
    }
  }

  private final Agents agents;
  private final Caches caches;
  private final Event<Renewed> news;
  private final NodeCalls<Boolean> calls;
  private final Map<String, Answer> latest = new ConcurrentHashMap<>();

  @Inject
  VolumeFingerprints(
      Agents agents,
      Caches caches,
      Event<Renewed> news,
      @Blocking ExecutorService threads,
      WorkQueue queue) {
    this.agents = agents;
    this.caches = caches;
    this.news = news;
    this.calls = new NodeCalls<>(threads, queue);
  }

  /** A request that has waited for a writer must not get the state from before it. */
  void podChanged(@Observes @Changed Pod pod) {
    Pods.claims(pod).stream()
        .filter(claim -> Pods.canWrite(pod, claim.name()))
        .flatMap(claim -> caches.claims().get(claim).flatMap(Claims::volumeName).stream())
        .forEach(latest::remove);
  }

  void volumeChanged(@Observes @Changed PersistentVolume volume) {
    if (caches.volumes().get(Meta.key(volume)).isEmpty()) {
      latest.remove(Meta.name(volume));
    }
  }

  public Optional<String> known(String volume) {
    return Optional.ofNullable(latest.get(volume)).map(Answer::text);
  }

  /** Halts until the agent has answered. Empty if it cannot take the volume's fingerprint. */
  public Optional<String> takenAfter(Instant since, LocalVolume volume) {
    String name = volume.spec().name();
    Supplier<Optional<Answer>> fresh =
        () -> Optional.ofNullable(latest.get(name)).filter(known -> known.serves(since));
    if (fresh.get().isEmpty()) {
      AgentInventory.Contact contact =
          agents
              .inventory()
              .contact(volume.node())
              .orElseThrow(() -> Agents.untilItAnswers(volume.node()));
      // An earlier call's answer may be too old, and then the next pass asks again at once.
      if (calls.result(volume.node(), name, name, () -> ask(contact, volume)).isPresent()
          && fresh.get().isEmpty()) {
        throw new Halt(
            Reason.NODE_IS_WORKING.outcome(Agents.working(volume.node()).message(), ASK_AGAIN));
      }
    }
    return Optional.ofNullable(
        fresh.get().orElseThrow(() -> new Halt(Agents.working(volume.node()))).text());
  }

  private boolean ask(AgentInventory.Contact contact, LocalVolume volume) {
    Instant askedAt = Instant.now();
    var command = new AgentCommand.Fingerprint(volume.spec(), UUID.randomUUID().toString());
    Optional<AgentReply> reply = agents.ask(volume.node(), contact, command);
    while (reply.filter(found -> found.result() == AgentReply.Result.BUSY).isPresent()) {
      LockSupport.parkNanos(ASK_AGAIN.toNanos());
      reply = agents.ask(volume.node(), contact, command);
    }
    if (reply.isPresent()) {
      String text =
          reply.get().result() == AgentReply.Result.DONE ? Digests.of(reply.get().message()) : null;
      Answer before = latest.put(volume.spec().name(), new Answer(askedAt, text));
      if (before == null || !Objects.equals(before.text(), text)) {
        news.fire(new Renewed());
      }
    }
    return reply.isPresent();
  }
}
