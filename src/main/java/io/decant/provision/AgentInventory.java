package io.decant.provision;

import io.decant.protocol.AgentReply;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.runtime.Settings;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What each agent that answers last said it holds. This guides choices and saves calls; the agent
 * itself decides what fits and what exists.
 */
@ApplicationScoped
public class AgentInventory {
  /** One agent's pod, and its pools and volumes by name. */
  record Contact(Pod pod, Map<String, PoolUsage> pools, Map<String, Stored> volumes) {
    void remember(AgentReply reply) {
      reply.pools().forEach(pool -> pools.put(pool.name(), pool));
      reply.volumes().forEach(stored -> volumes.put(stored.spec().name(), stored));
    }
  }

  private final Map<String, Contact> contacts = new ConcurrentHashMap<>();

  private final Settings settings;

  @Inject
  AgentInventory(Settings settings) {
    this.settings = settings;
  }

  Optional<Contact> contact(String node) {
    return Optional.ofNullable(contacts.get(node));
  }

  void replace(String node, Pod agent, AgentReply survey) {
    var contact = new Contact(agent, new ConcurrentHashMap<>(), new ConcurrentHashMap<>());
    contact.remember(survey);
    contacts.put(node, contact);
  }

  /** Unless a later survey has made contact again. */
  void forget(String node, Contact lost) {
    contacts.remove(node, lost);
  }

  public void forget(String node) {
    contacts.remove(node);
  }

  public boolean answers(String node) {
    return contacts.containsKey(node);
  }

  public Optional<PoolUsage> pool(String node, String name) {
    return contact(node).map(contact -> contact.pools().get(name));
  }

  /** The pool as it would be without node copies, which go when their room is needed. */
  public Optional<PoolUsage> poolWithoutNodeCopies(String node, String name) {
    long bytes = nodeCopies(node, name).stream().mapToLong(copy -> copy.spec().poolBytes()).sum();
    return pool(node, name)
        .map(
            pool ->
                new PoolUsage(name, pool.capacity(), pool.free() + bytes, pool.promised() - bytes));
  }

  /** Those on the pool's filesystem, which is told by its size. */
  List<LocalVolume> nodeCopies(String node, String pool) {
    Optional<Long> capacity = pool(node, pool).map(PoolUsage::capacity);
    return volumes(node).stream()
        .filter(stored -> stored.state() == State.PUBLISHED)
        .map(stored -> new LocalVolume(node, stored.spec()))
        .filter(volume -> settings.isNodeCopy(volume.taggedClaim()))
        .filter(copy -> pool(node, copy.spec().pool()).map(PoolUsage::capacity).equals(capacity))
        .toList();
  }

  public List<PoolUsage> pools(String node) {
    return contact(node).stream()
        .flatMap(contact -> contact.pools().values().stream())
        .sorted(Comparator.comparing(PoolUsage::name))
        .toList();
  }

  public List<Stored> volumes(String node) {
    return contact(node).stream().flatMap(contact -> contact.volumes().values().stream()).toList();
  }

  /** What is stored under a volume's name, on any node. */
  public List<LocalVolume> holdings(String name) {
    return contacts.keySet().stream()
        .flatMap(node -> stored(node, name).map(s -> new LocalVolume(node, s.spec())).stream())
        .toList();
  }

  public boolean isPublished(LocalVolume volume) {
    return stored(volume.node(), volume.spec().name())
        .filter(stored -> stored.state() == State.PUBLISHED)
        .filter(stored -> stored.spec().tags().equals(volume.spec().tags()))
        .isPresent();
  }

  public Optional<Stored> stored(String node, String name) {
    return contact(node).map(contact -> contact.volumes().get(name));
  }
}
