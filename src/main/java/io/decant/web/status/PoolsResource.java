package io.decant.web.status;

import io.decant.local.pool.PoolReport;
import io.decant.transfer.nodecopy.NodeCopies;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Each node's pools, for callers who may list nodes. */
@Path("pools")
@ApplicationScoped
public class PoolsResource {
  /** Sorted by node. */
  public record Nodes(List<NodeStatus> nodes) {}

  /**
   * One node. Volumes that are set aside are only counted, since their claims are other people's.
   *
   * @param available false while the node's agent is down, when the figures are its last or none
   */
  public record NodeStatus(
      String node, boolean available, List<PoolStatus> pools, int volumesSetAside) {}

  /** {@code roomBytes} is the largest volume that could be added. */
  public record PoolStatus(
      String name,
      long capacityBytes,
      long freeBytes,
      long promisedBytes,
      long roomBytes,
      long nodeCopyBytes) {}

  private final Callers callers;
  private final PoolReport report;
  private final NodeCopies copies;

  @Inject
  public PoolsResource(Callers callers, PoolReport report, NodeCopies copies) {
    this.copies = copies;
    this.callers = callers;
    this.report = report;
  }

  @GET
  @Produces(MediaType.APPLICATION_JSON)
  public Nodes list(@HeaderParam(HttpHeaders.AUTHORIZATION) @Nullable String authorization) {
    callers.requireNodes(authorization);
    return new Nodes(report.nodes().stream().map(this::status).toList());
  }

  private NodeStatus status(PoolReport.NodePools node) {
    return new NodeStatus(
        node.node(),
        node.available(),
        node.pools().stream()
            .map(
                pool ->
                    new PoolStatus(
                        pool.name(),
                        pool.capacity(),
                        pool.free(),
                        pool.promised(),
                        pool.room(report.overcommit()),
                        copies.bytesIn(node.node(), pool.name())))
            .toList(),
        node.setAsideCount());
  }
}
