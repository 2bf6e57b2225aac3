package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.config.CdiSettings;
import io.decant.kube.cache.CacheView;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.transfer.status.TransferRecords;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Lets a DataVolume take over a claim that holds its data already. */
@ApplicationScoped
public class ClaimAdoption {
  private final CdiSettings cdiSettings;
  private final TransferRecords records;
  private final Writes writes;

  @Inject
  ClaimAdoption(CdiSettings cdiSettings, TransferRecords records, Writes writes) {
    this.cdiSettings = cdiSettings;
    this.records = records;
    this.writes = writes;
  }

  static Halt inTheWay(PersistentVolumeClaim claim) {
    return Reason.ERR_RESOURCE_EXISTS.halt(
        "Destination PVC " + Meta.key(claim) + " already exists");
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
            .orElseGet(cdiSettings::adoptsClaims);
  }

  /** Halts unless the claim may be adopted and nothing is still filling it. */
  PersistentVolumeClaim adopt(DataVolume volume, PersistentVolumeClaim claim, CacheView view) {
    if (!allowed(volume, claim)) {
      throw inTheWay(claim);
    }
    TransferRecords.Content content = records.contentOf(claim, view);
    if (content == TransferRecords.Content.UNFILLED
        || content == TransferRecords.Content.ABANDONED) {
      throw Reason.ERR_RESOURCE_EXISTS.halt(
          "The claim " + Meta.key(claim) + " is adopted only once it has been filled.");
    }
    List<OwnerReference> owners = new ArrayList<>(claim.getMetadata().getOwnerReferences());
    owners.add(ClaimDraft.ownerReference(volume));
    return writes.patch(
        claim,
        records
            .withoutUnfinishedRecord(claim)
            .set(owners, "metadata", "ownerReferences")
            .annotations(claim, Map.of(Annotations.POPULATED_FOR, Meta.name(volume))));
  }
}
