package io.decant.local.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Key;
import io.decant.kube.write.Writes;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.AgentWire;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.AgentInventory;
import io.decant.provision.AgentPods;
import io.decant.provision.Agents;
import io.decant.provision.LocalVolume;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Writes what each agent last said on its pod, where {@link PoolReport} reads it. */
@ApplicationScoped
public class PoolReportWriter implements Reconciler {
  /** A burst of claims costs one write in this time. */
  private static final Duration PAUSE = Duration.ofSeconds(3);

  private static final int LISTED = 100;

  private final AgentPods pods;
  private final AgentInventory inventory;
  private final WorkQueue queue;
  private final Writes writes;
  private final Map<Key, Instant> quietUntil = new ConcurrentHashMap<>();

  @Inject
  PoolReportWriter(AgentPods pods, AgentInventory inventory, WorkQueue queue, Writes writes) {
    this.pods = pods;
    this.inventory = inventory;
    this.queue = queue;
    this.writes = writes;
  }

  void heard(@Observes Agents.Heard event) {
    queue.add(this, Key.cluster(event.node()));
  }

  @Override
  public Outcome reconcile(Key key) {
    Duration left = Duration.between(Instant.now(), quietUntil.getOrDefault(key, Instant.EPOCH));
    if (left.isPositive()) {
      return Reason.SCHEDULED.outcome("The pools were just noted.", left);
    }
    quietUntil.remove(key);
    pods.runningOn(key.name())
        .ifPresent(
            pod -> {
              PoolReport.NodePools figures = figures(key.name());
              if (PoolReport.noted(pod).filter(figures::isMuchAs).isEmpty()) {
                writes.annotate(
                    pod,
                    Map.of(PoolReport.ANNOTATION, new String(AgentWire.encode(figures), UTF_8)));
                quietUntil.put(key, Instant.now().plus(PAUSE));
              }
            });
    return Outcome.done();
  }

  private PoolReport.NodePools figures(String node) {
    List<PoolReport.SetAside> setAside =
        inventory.volumes(node).stream()
            .filter(stored -> stored.state() == State.SET_ASIDE)
            .map(Stored::spec)
            .sorted(Comparator.comparing(VolumeSpec::name))
            .map(
                spec -> {
                  Key claim = new LocalVolume(node, spec).taggedClaim();
                  return new PoolReport.SetAside(
                      spec.name(), spec.pool(), spec.bytes(), claim.namespace(), claim.name());
                })
            .toList();
    return new PoolReport.NodePools(
        node,
        inventory.answers(node),
        inventory.pools(node),
        setAside.size(),
        setAside.stream().limit(LISTED).toList());
  }
}
