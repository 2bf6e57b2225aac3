package io.decant.security.grant;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.Changed;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Stale;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.Map;

/** Confirms the grants of stored requests, and readies those whose grants are void for mending. */
@ApplicationScoped
public class GrantReconciler {
  private final WorkQueue queue;
  private final Grants grants;
  private final Writes writes;
  private final LiveReader live;
  private final Map<AdmissionRule, Reconciler> byRule = new HashMap<>();

  @Inject
  GrantReconciler(
      WorkQueue queue,
      Grants grants,
      Writes writes,
      LiveReader live,
      Instance<AdmissionRule> rules) {
    this.live = live;
    this.queue = queue;
    this.grants = grants;
    this.writes = writes;
    rules.forEach(rule -> byRule.put(rule, key -> reconcile(rule, key)));
  }

  void onChange(@Observes @Changed HasMetadata object) {
    if (Meta.has(object, Annotations.GRANT)) {
      byRule.forEach(
          (rule, reconciler) -> {
            if (rule.kind().isInstance(object)) {
              queue.add(reconciler, Meta.key(object));
            }
          });
    }
  }

  private Outcome reconcile(AdmissionRule rule, Key key) {
    HasMetadata request = rule.standing(key).orElse(null);
    if (request == null || Meta.deleting(request) || !Meta.has(request, Annotations.GRANT)) {
      return Outcome.done();
    }
    GrantSigner signer = grants.signer();
    String asked = rule.asked(request);
    GrantSigner.Grant grant = signer.read(request, asked).orElse(null);
    if (grant == null) {
      // kubectl sends nothing for a manifest whose text equals this one. Without its final newline
      // it means the same, and the next apply reaches the admission check.
      HasMetadata whole = live.confirm(request);
      Meta.annotation(whole, Annotations.LAST_APPLIED)
          .ifPresent(text -> writes.annotate(whole, Map.of(Annotations.LAST_APPLIED, text)));
    } else if (!grant.confirmed()) {
      String confirmed = signer.confirm(request, asked, grant);
      HasMetadata written = writes.annotate(request, Map.of(Annotations.GRANT, confirmed));
      if (!Meta.is(written, Annotations.GRANT, confirmed)) {
        throw new Stale("During an upgrade, an older replica's webhook put the grant back.");
      }
    }
    return Outcome.done();
  }
}
