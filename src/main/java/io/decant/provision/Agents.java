package io.decant.provision;

import io.decant.api.Meta;
import io.decant.cluster.Changed;
import io.decant.cluster.Leadership;
import io.decant.cluster.Pods;
import io.decant.cluster.Settings;
import io.decant.cluster.Starting;
import io.decant.cluster.Watch;
import io.decant.cluster.Watches;
import io.decant.cluster.Writes;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.AgentWire;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The way to each node's agent, and what it last said it holds. That memory guides choices and
 * saves calls; the agent itself decides what fits and what exists.
 */
@ApplicationScoped
public class Agents {
  private static final String NAME_LABEL = "app.kubernetes.io/name";
  private static final String AGENT = "decant-agent";
  private static final Duration ASK_AGAIN = Duration.ofMillis(100);

  /** Asks for a node's agent to be surveyed soon. */
  record SurveyWanted(String node) {}

  /** Says that a node's agent was surveyed, or that the node is gone. */
  record Surveyed(String node) {}

  /** Says that a node's agent answered, or failed to. */
  record Heard(String node) {}

  /** Says that a pool has more room than it had. */
  record RoomFreed() {}

  private record Contact(Pod pod, Map<String, PoolUsage> pools, Map<String, Stored> volumes) {}

  private final AgentClient client = new AgentClient();
  private final Map<String, Contact> contacts = new ConcurrentHashMap<>();
  private final String namespace;
  private final Watch<Pod> pods;
  private final Function<String, List<Pod>> podsOn;
  private final Writes writes;
  private final Leadership leadership;
  private final Event<Object> news;

  @Inject
  Agents(
      KubernetesClient kubernetes,
      Watches watches,
      Settings settings,
      Writes writes,
      Leadership leadership,
      Event<Object> news) {
    this.namespace = settings.namespace();
    this.pods = watches.of(kubernetes.pods().inNamespace(namespace).withLabel(NAME_LABEL, AGENT));
    this.podsOn = pods.index(pod -> Meta.text(pod.getSpec().getNodeName()).stream().toList());
    this.writes = writes;
    this.leadership = leadership;
    this.news = news;
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  void podChanged(@Observes @Changed Pod pod) {
    if (Meta.namespace(pod).equals(namespace)
        && Meta.label(pod, NAME_LABEL).filter(AGENT::equals).isPresent()) {
      Meta.text(pod.getSpec().getNodeName())
          .filter(node -> !isInContact(node))
          .ifPresent(this::surveySoon);
    }
  }

  /** True while only the pod's annotations have changed since the last survey. */
  private boolean isInContact(String node) {
    Contact contact = contacts.get(node);
    return contact != null
        && runningOn(node)
            .filter(pod -> pod.getStatus().equals(contact.pod().getStatus()))
            .isPresent();
  }

  List<Pod> pods() {
    return pods.list();
  }

  Optional<Pod> runningOn(String node) {
    return podsOn.apply(node).stream()
        .filter(pod -> Pods.phase(pod).equals(Pods.RUNNING) && !Meta.deleting(pod))
        .findFirst();
  }

  void surveySoon(String node) {
    news.fire(new SurveyWanted(node));
  }

  /**
   * Makes or renews contact, and returns everything that the node holds.
   *
   * @throws Halt if no agent answers there
   */
  List<Stored> survey(String node) {
    Optional<Pod> running = runningOn(node);
    if (running.isEmpty()) {
      contacts.remove(node);
      throw new Halt(unavailable(node));
    }
    Pod pod = writes.annotate(running.get(), Map.of(AgentWire.KEY_ANNOTATION, client.publicKey()));
    try {
      AgentReply reply = client.send(pod, new AgentCommand.Survey());
      var contact = new Contact(pod, new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
      remember(contact, reply);
      contacts.put(node, contact);
      return reply.volumes();
    } catch (IOException notYet) {
      contacts.remove(node);
      // The kubelet takes a moment to hand over a new key, and no event says when it has.
      throw Halt.retry(Reasons.NO_AGENT, notYet.toString());
    } finally {
      news.fire(new Heard(node));
    }
  }

  Outcome send(String node, AgentCommand.OnVolume command) {
    Contact contact = contacts.get(node);
    if (contact == null || !leadership.leading()) {
      return unavailable(node);
    }
    AgentReply reply;
    try {
      reply = client.send(contact.pod(), command);
    } catch (IOException lost) {
      // Later calls fail at once, and the next survey wakes their callers.
      contacts.remove(node, contact);
      surveySoon(node);
      return unavailable(node);
    }
    remember(contact, reply);
    if (reply.volumes().isEmpty()
        && contact.volumes().remove(command.volume().name()) != null
        && reply.result() == AgentReply.Result.DONE) {
      news.fire(new RoomFreed());
    }
    news.fire(new Heard(node));
    String message = "Node " + node + ": " + reply.message();
    return switch (reply.result()) {
      case DONE -> Outcome.done();
      case BUSY -> new Outcome.Waiting(Reasons.BUSY, message, ASK_AGAIN);
      case NO_ROOM -> new Outcome.Waiting(VolumePlugin.NO_ROOM, message);
      case ABSENT -> new Outcome.Retry(Reasons.MISSING, message);
      case FAILED -> new Outcome.Retry(Reasons.FAILED, message);
    };
  }

  void forget(String node) {
    contacts.remove(node);
  }

  boolean answers(String node) {
    return contacts.containsKey(node);
  }

  Optional<PoolUsage> pool(String node, String name) {
    return Optional.ofNullable(contacts.get(node)).map(contact -> contact.pools().get(name));
  }

  List<PoolUsage> pools(String node) {
    return Optional.ofNullable(contacts.get(node)).stream()
        .flatMap(contact -> contact.pools().values().stream())
        .sorted(Comparator.comparing(PoolUsage::name))
        .toList();
  }

  List<Stored> volumes(String node) {
    return Optional.ofNullable(contacts.get(node)).stream()
        .flatMap(contact -> contact.volumes().values().stream())
        .toList();
  }

  /** What is stored under a volume's name, on any node. */
  List<LocalVolume> holdings(String name) {
    return contacts.keySet().stream()
        .flatMap(node -> stored(node, name).map(s -> new LocalVolume(node, s.spec())).stream())
        .toList();
  }

  boolean isPublished(LocalVolume volume) {
    return stored(volume.node(), volume.spec().name())
        .filter(stored -> stored.state() == State.PUBLISHED)
        .filter(stored -> stored.spec().tags().equals(volume.spec().tags()))
        .isPresent();
  }

  private Optional<Stored> stored(String node, String name) {
    return Optional.ofNullable(contacts.get(node)).map(contact -> contact.volumes().get(name));
  }

  private static void remember(Contact contact, AgentReply reply) {
    reply.pools().forEach(pool -> contact.pools().put(pool.name(), pool));
    reply.volumes().forEach(stored -> contact.volumes().put(stored.spec().name(), stored));
  }

  private static Outcome.Waiting unavailable(String node) {
    return new Outcome.Waiting(
        Reasons.NO_AGENT, "Decant's agent on node " + node + " does not answer.");
  }
}
