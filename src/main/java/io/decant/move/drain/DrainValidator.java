package io.decant.move.drain;

import io.decant.api.NodeDrain;
import io.decant.kube.cache.Caches;
import io.decant.reconcile.Reason;
import io.decant.security.grant.RequestValidator;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.jspecify.annotations.Nullable;

/** Refuses a NodeDrain that names no node. One that was deleted counts while it has volumes. */
@ApplicationScoped
public class DrainValidator implements RequestValidator<NodeDrain> {
  private final Caches caches;

  @Inject
  DrainValidator(Caches caches) {
    this.caches = caches;
  }

  @Override
  public Class<NodeDrain> kind() {
    return NodeDrain.class;
  }

  @Override
  public void validate(NodeDrain drain, @Nullable NodeDrain before) {
    if (caches.nodes().get(drain.node()).isEmpty()
        && DrainReconciler.volumesOn(drain.node(), caches).isEmpty()) {
      throw Reason.INVALID_REQUEST.halt(
          "There is no node " + drain.node() + ", and no volume names it.");
    }
  }
}
