package io.decant.kube.manager;

import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheNotes;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.Misspellings;
import io.decant.kube.cache.Watches;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.CustomResource;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/**
 * Tells the owner of an object what Decant cannot read in it. One that it cannot read at all does
 * not exist to any other reconciler.
 */
@ApplicationScoped
public class UnreadableObjectReporter implements Reconciler {
  private static final String REASON = "Unreadable";

  private final WorkQueue queue;
  private final Writes writes;
  private final EventRecorder events;
  private final Watches watches;

  @Inject
  UnreadableObjectReporter(WorkQueue queue, Writes writes, EventRecorder events, Watches watches) {
    this.queue = queue;
    this.writes = writes;
    this.events = events;
    this.watches = watches;
  }

  void onHusk(@Observes Watches.Husk husk) {
    queue.add(this, husk.key());
  }

  void onChange(@Observes @Changed HasMetadata object) {
    if (misspelt(object).isPresent()) {
      queue.add(this, Meta.key(object));
    }
  }

  @Override
  public Outcome reconcile(Key key) {
    for (HasMetadata object : watches.named(key)) {
      CacheNotes.unreadable(object)
          .ifPresentOrElse(
              cause -> report(object, "Decant ignores this object, because " + cause + "."),
              () ->
                  misspelt(object)
                      .ifPresent(warning -> events.warning(object, "UnknownField", warning)));
    }
    return Outcome.done();
  }

  private void report(HasMetadata husk, String message) {
    events.warning(husk, REASON, message);
    if (husk instanceof DataVolume volume) {
      List<Condition> before = volume.status().conditions();
      List<Condition> after = List.of(Condition.of(before, "Ready", false, REASON, message));
      writes.patchStatus(volume, new Patch().change(before, after, "status", "conditions"));
    }
  }

  private static Optional<String> misspelt(HasMetadata object) {
    boolean request =
        object instanceof PersistentVolumeClaim || object instanceof CustomResource<?, ?>;
    return request ? Misspellings.of(object) : Optional.empty();
  }
}
