package io.decant.cluster;

import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.reconcile.Key;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reconciler;
import io.decant.reconcile.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;

/**
 * Tells the owner of an object that Decant cannot read it. To all else, the object does not exist.
 */
@ApplicationScoped
public class Unreadables implements Reconciler {
  private static final String REASON = "Unreadable";

  private final WorkQueue queue;
  private final Writes writes;
  private final Events events;
  private final Watches watches;

  @Inject
  Unreadables(WorkQueue queue, Writes writes, Events events, Watches watches) {
    this.queue = queue;
    this.writes = writes;
    this.events = events;
    this.watches = watches;
  }

  void onHusk(@Observes Watches.Husk husk) {
    queue.add(this, husk.key());
  }

  @Override
  public Outcome reconcile(Key key) {
    for (HasMetadata husk : watches.husks(key)) {
      String message =
          "Decant ignores this object, because "
              + Tolerance.unreadableField(husk).orElseThrow()
              + " has the wrong type or is out of range.";
      events.warning(husk, REASON, message);
      if (husk instanceof DataVolume volume) {
        List<Condition> before = volume.status().conditions();
        List<Condition> after = List.of(Condition.of(before, "Ready", false, REASON, message));
        writes.patchStatus(volume, new Patch().change(before, after, "status", "conditions"));
      }
    }
    return Outcome.done();
  }
}
