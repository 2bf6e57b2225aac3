package io.decant.local.pool;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Meta;
import io.decant.protocol.AgentReply.PoolUsage;
import io.decant.protocol.AgentWire;
import io.decant.provision.AgentPods;
import io.decant.provision.LocalSettings;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.readiness.Readiness;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;

/**
 * Each node's pools, on any replica. Only the leader may ask the agents, so {@link
 * PoolReportWriter} leaves their answers on their pods. Promises are seconds old at most, and free
 * space a minute, to within 1%.
 */
@ApplicationScoped
public class PoolReport {
  static final String ANNOTATION = "decant.io/pools";

  /**
   * One node.
   *
   * @param available false while the node's agent is down, when the figures are its last or none
   * @param setAside the first hundred of {@code setAsideCount}, by name
   */
  public record NodePools(
      String node,
      boolean available,
      List<PoolUsage> pools,
      int setAsideCount,
      List<SetAside> setAside) {
    /**
     * Whether all that differs is free space, by under a hundredth: a shared disk's never stands
     * still.
     */
    boolean isMuchAs(NodePools noted) {
      return withoutFreeSpace().equals(noted.withoutFreeSpace())
          && IntStream.range(0, pools.size())
              .allMatch(
                  i ->
                      Math.abs(pools.get(i).free() - noted.pools.get(i).free())
                          < pools.get(i).capacity() / 100);
    }

    private NodePools withoutFreeSpace() {
      List<PoolUsage> steady =
          pools.stream()
              .map(pool -> new PoolUsage(pool.name(), pool.capacity(), 0, pool.promised()))
              .toList();
      return new NodePools(node, available, steady, setAsideCount, setAside);
    }
  }

  /** Storage that no PersistentVolume names. The claim is the last that it had. */
  public record SetAside(
      String volume, String pool, long bytes, String claimNamespace, String claimName) {}

  private final AgentPods pods;
  private final LocalSettings settings;

  @Inject
  PoolReport(AgentPods pods, LocalSettings settings) {
    this.pods = pods;
    this.settings = settings;
  }

  /** Sorted by node; empty where the agent is not installed. Reads only caches. */
  public List<NodePools> nodes() {
    return pods.all().stream()
        .filter(pod -> !Meta.deleting(pod) && Meta.text(pod.getSpec().getNodeName()).isPresent())
        .map(PoolReport::read)
        .sorted(Comparator.comparing(NodePools::node))
        .toList();
  }

  /** How many times its capacity a pool may promise; see {@link PoolUsage#room}. */
  public double overcommit() {
    return settings.overcommit();
  }

  static Optional<NodePools> noted(Pod agent) {
    try {
      return Meta.annotation(agent, ANNOTATION)
          .map(json -> AgentWire.decode(json.getBytes(UTF_8), NodePools.class));
    } catch (JacksonException edited) {
      return Optional.empty();
    }
  }

  private static NodePools read(Pod agent) {
    String node = agent.getSpec().getNodeName();
    return noted(agent)
        .map(
            noted ->
                new NodePools(
                    node,
                    noted.available() && Readiness.isPodReady(agent),
                    noted.pools(),
                    noted.setAsideCount(),
                    noted.setAside()))
        .orElseGet(() -> new NodePools(node, false, List.of(), 0, List.of()));
  }
}
