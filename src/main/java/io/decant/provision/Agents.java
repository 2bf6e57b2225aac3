package io.decant.provision;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.Changed;
import io.decant.kube.write.Writes;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.AgentWire;
import io.decant.protocol.VolumeSpec;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Blocking;
import io.decant.runtime.Leadership;
import io.decant.runtime.NodeCalls;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Sends commands to each node's agent, and keeps the inventory of what they answer. */
@ApplicationScoped
public class Agents {
  private static final Logger LOG = Logger.getLogger(Agents.class.getName());
  private static final Duration ASK_AGAIN = Duration.ofMillis(100);
  private static final Duration IF_NOT_WOKEN = Duration.ofSeconds(2);

  /** Asks for a node's agent to be surveyed soon. */
  public record SurveyWanted(String node) {}

  /** Says that a node's agent was surveyed, or that the node is gone. */
  public record Surveyed(String node) {}

  /** Says that a node's agent answered, or failed to. */
  public record Heard(String node) {}

  /** Says that a pool has more room than it had. */
  public record RoomFreed() {}

  /** Asks for one of these node copies to be deleted. */
  public record RoomWanted(List<Key> nodeCopies) {}

  private final AgentClient client = new AgentClient();
  private final AgentPods pods;
  private final AgentInventory inventory;
  private final Writes writes;
  private final Leadership leadership;
  private final Event<Object> news;
  private final NodeCalls<Optional<List<Stored>>> surveys;
  private final NodeCalls<Outcome> commands;
  private final double overcommit;

  @Inject
  Agents(
      AgentPods pods,
      AgentInventory inventory,
      LocalSettings settings,
      Writes writes,
      Leadership leadership,
      Event<Object> news,
      @Blocking ExecutorService threads,
      WorkQueue queue) {
    this.surveys = new NodeCalls<>(threads, queue);
    this.commands = new NodeCalls<>(threads, queue);
    this.overcommit = settings.overcommit();
    this.pods = pods;
    this.inventory = inventory;
    this.writes = writes;
    this.leadership = leadership;
    this.news = news;
  }

  void podChanged(@Observes @Changed Pod pod) {
    if (pods.includes(pod)) {
      Meta.text(pod.getSpec().getNodeName())
          .filter(node -> !isInContact(node))
          .ifPresent(this::surveySoon);
    }
  }

  /** True while only the pod's annotations have changed since the last survey. */
  private boolean isInContact(String node) {
    return inventory
        .contact(node)
        .flatMap(
            contact ->
                pods.runningOn(node)
                    .filter(pod -> pod.getStatus().equals(contact.pod().getStatus())))
        .isPresent();
  }

  public AgentInventory inventory() {
    return inventory;
  }

  public void surveySoon(String node) {
    news.fire(new SurveyWanted(node));
  }

  /**
   * Makes or renews contact, and returns everything that the node holds.
   *
   * @throws Halt if no agent answers there
   */
  public List<Stored> survey(String node) {
    Optional<Pod> running = pods.runningOn(node);
    if (running.isEmpty()) {
      inventory.forget(node);
      throw new Halt(unavailable(node));
    }
    Pod pod = writes.annotate(running.get(), Map.of(AgentWire.KEY_ANNOTATION, client.publicKey()));
    return surveys
        .result(node, node, Meta.uid(pod), () -> survey(node, pod))
        .orElseThrow(() -> new Halt(working(node)))
        // The kubelet takes a moment to hand over a new key, and no event says when it has.
        .orElseThrow(
            () -> Halt.retry(Reason.AGENT_UNAVAILABLE.text(), unavailable(node).message()));
  }

  private Optional<List<Stored>> survey(String node, Pod pod) {
    try {
      AgentReply reply = client.send(pod, new AgentCommand.Survey());
      inventory.replace(node, pod, reply);
      return Optional.of(reply.volumes());
    } catch (IOException notYet) {
      LOG.log(Level.FINE, notYet, () -> "The agent on " + node + " was not surveyed");
      inventory.forget(node);
      return Optional.empty();
    } finally {
      news.fire(new Heard(node));
    }
  }

  public Outcome send(String node, AgentCommand.OnVolume command) {
    AgentInventory.Contact contact = inventory.contact(node).orElse(null);
    if (contact == null || !leadership.leading()) {
      return unavailable(node);
    }
    return commands
        .result(node, command.volume().name(), command, () -> send(node, contact, command))
        .orElse(working(node));
  }

  /** Whether a command is on its way that the inventory does not reflect yet. */
  public boolean awaitsAnswerAbout(String volume) {
    return commands.isUnderWay(volume);
  }

  /** Blocks, so it is for {@link NodeCalls}. Empty if the agent does not answer. */
  Optional<AgentReply> ask(String node, AgentInventory.Contact contact, AgentCommand command) {
    try {
      return Optional.of(client.send(contact.pod(), command));
    } catch (IOException lost) {
      // Later calls fail at once, and the next survey wakes their callers.
      inventory.forget(node, contact);
      surveySoon(node);
      return Optional.empty();
    }
  }

  private Outcome send(String node, AgentInventory.Contact contact, AgentCommand.OnVolume command) {
    AgentReply reply = ask(node, contact, command).orElse(null);
    if (reply == null) {
      return unavailable(node);
    }
    contact.remember(reply);
    if (reply.volumes().isEmpty()
        && contact.volumes().remove(command.volume().name()) != null
        && reply.result() == AgentReply.Result.DONE) {
      news.fire(new RoomFreed());
    }
    news.fire(new Heard(node));
    String message = "Node " + node + ": " + reply.message();
    return switch (reply.result()) {
      case DONE -> Outcome.done();
      case BUSY -> Reason.NODE_IS_WORKING.outcome(message, ASK_AGAIN);
      case NO_ROOM ->
          makesRoom(node, command.volume())
              ? working(node)
              : Reason.INSUFFICIENT_CAPACITY.outcome(message);
      case ABSENT -> Reason.STORAGE_MISSING.outcome(message);
      case IN_USE -> Reason.CLONE_SOURCE_IN_USE.outcome(message);
      case FAILED -> Reason.PROVISIONING_FAILED.outcome(message);
    };
  }

  /** Node copies go one at a time, and only for a volume that can then fit. */
  private boolean makesRoom(String node, VolumeSpec volume) {
    long held = inventory.stored(node, volume.name()).map(old -> old.spec().poolBytes()).orElse(0L);
    List<Key> copies =
        inventory.nodeCopies(node, volume.pool()).stream().map(LocalVolume::taggedClaim).toList();
    if (copies.isEmpty()
        || inventory
            .poolWithoutNodeCopies(node, volume.pool())
            .filter(pool -> volume.poolBytes() - held <= pool.room(overcommit))
            .isEmpty()) {
      return false;
    }
    news.fire(new RoomWanted(copies));
    return true;
  }

  static Outcome.Explained working(String node) {
    return Reason.NODE_IS_WORKING.outcome("Node " + node + " is working on it.", IF_NOT_WOKEN);
  }

  /** For a pass that no survey wakes. */
  public static Halt untilItAnswers(String node) {
    return new Halt(Reason.AGENT_UNAVAILABLE.outcome(unavailable(node).message(), IF_NOT_WOKEN));
  }

  public static Outcome.Explained unavailable(String node) {
    return Reason.AGENT_UNAVAILABLE.outcome("Decant's agent on node " + node + " does not answer.");
  }
}
