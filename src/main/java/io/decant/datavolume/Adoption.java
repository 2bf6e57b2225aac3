package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.cluster.Patch;
import io.decant.cluster.Policy;
import io.decant.cluster.View;
import io.decant.cluster.Writes;
import io.decant.plan.Completion;
import io.decant.plan.Requests;
import io.decant.plan.State;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lets a DataVolume take over a claim that holds its data already. */
@ApplicationScoped
public class Adoption {
  private final Policy policy;
  private final Requests requests;
  private final Writes writes;

  @Inject
  Adoption(Policy policy, Requests requests, Writes writes) {
    this.policy = policy;
    this.requests = requests;
    this.writes = writes;
  }

  static Halt inTheWay(PersistentVolumeClaim claim) {
    return Halt.retry(
        "ErrResourceExists", "Destination PVC " + Meta.key(claim) + " already exists");
  }

  boolean allowed(DataVolume volume, PersistentVolumeClaim claim) {
    if (Meta.deleting(claim) || Meta.controller(claim).isPresent()) {
      return false;
    }
    if (Meta.is(claim, Annotations.POPULATED_FOR, Meta.name(volume))
        || Meta.has(volume, Annotations.PRE_POPULATED)) {
      return true;
    }
    boolean ownUnfinishedWork =
        Meta.annotation(claim, Annotations.CREATED_FOR)
            .filter(uid -> uid.equals(Meta.uid(volume)))
            .isPresent();
    return !ownUnfinishedWork
        && Meta.annotation(volume, Annotations.ALLOW_ADOPTION)
            .map(Boolean::valueOf)
            .orElseGet(policy::adoptsClaims);
  }

  /** Halts unless the claim may be adopted and nothing is still filling it. */
  PersistentVolumeClaim adopt(DataVolume volume, PersistentVolumeClaim claim, View view) {
    if (!allowed(volume, claim)) {
      throw inTheWay(claim);
    }
    boolean abandonedMidway = State.of(claim).isPresent() && !Completion.marked(claim);
    if (abandonedMidway || requests.unfilled(claim, view).isPresent()) {
      throw Halt.waiting(
          "ErrResourceExists",
          "The claim " + Meta.key(claim) + " is adopted only once it has been filled.");
    }
    List<OwnerReference> owners = new ArrayList<>(claim.getMetadata().getOwnerReferences());
    owners.add(ClaimDraft.ownerReference(volume));
    return writes.patch(
        claim,
        new Patch()
            .set(owners, "metadata", "ownerReferences")
            .annotations(claim, Map.of(Annotations.POPULATED_FOR, Meta.name(volume))));
  }
}
