package io.decant.local;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheViews;
import io.decant.kube.write.EventRecorder;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.reconcile.Remedies;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Why each claim of Decant's provisioner has no volume yet. Unlike an event, a cause is gone from
 * here once it no longer applies. A new leader learns them all again in its first passes.
 */
@ApplicationScoped
public class ProvisioningStatus {
  private record Cause(String claimUid, Outcome.Explained why) {}

  private final Map<Key, Cause> causes = new ConcurrentHashMap<>();
  private final CacheViews views;
  private final EventRecorder events;

  @Inject
  ProvisioningStatus(CacheViews views, EventRecorder events) {
    this.views = views;
    this.events = events;
  }

  public Optional<Outcome.Explained> of(PersistentVolumeClaim claim) {
    return Optional.ofNullable(causes.get(Meta.key(claim)))
        .filter(cause -> cause.claimUid().equals(Meta.uid(claim)))
        .map(Cause::why);
  }

  /** Records the cause as an event too. */
  public void report(PersistentVolumeClaim claim, Outcome.Explained why) {
    if (why.is(Reason.NODE_IS_WORKING)) {
      // Every try begins like this, so it does not show that an earlier cause has passed.
      if (of(claim).filter(earlier -> earlier.is(Reason.QUEUED)).isPresent()) {
        clear(Meta.key(claim));
      }
      return;
    }
    var cause = new Cause(Meta.uid(claim), why);
    if (!cause.equals(causes.put(Meta.key(claim), cause))) {
      views.wakeReadersOfClaim(Meta.key(claim));
    }
    if (Reason.routine(why.reason())) {
      events.normal(claim, why.reason(), why.message());
    } else {
      events.warning(claim, why.reason(), Remedies.appendTo(why));
    }
  }

  public void clear(Key claim) {
    if (causes.remove(claim) != null) {
      views.wakeReadersOfClaim(claim);
    }
  }
}
