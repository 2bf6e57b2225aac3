package io.decant.move.objecttransfer;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.ObjectTransfer;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.decant.runtime.Stale;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Has a DataVolume's claim transferred, and then makes the DataVolume anew beside it. The source
 * goes last, so its spec need be kept nowhere else.
 */
@ApplicationScoped
class DataVolumeTransfer {
  private final CustomResourceCaches resources;
  private final ObjectTransferValidator validator;
  private final LiveReader live;
  private final Writes writes;

  @Inject
  DataVolumeTransfer(
      CustomResourceCaches resources,
      ObjectTransferValidator validator,
      LiveReader live,
      Writes writes) {
    this.resources = resources;
    this.validator = validator;
    this.live = live;
    this.writes = writes;
  }

  Outcome advance(ObjectTransfer transfer, CacheView view) {
    Key childKey = Key.cluster("pvc-transfer-" + Meta.uid(transfer));
    ObjectTransfer child =
        view.get(resources.objectTransfers(), childKey)
            .orElseGet(() -> transferClaim(transfer, childKey, view));
    if (!child.complete()) {
      return Condition.find(child.status().conditions(), Condition.COMPLETE)
          .<Outcome>map(
              found -> {
                String reason = String.valueOf(found.reason());
                String message = String.valueOf(found.message());
                return child.failed()
                    ? new Outcome.Failed(reason, message)
                    : new Outcome.Waiting(reason, message);
              })
          .orElse(Reason.IN_PROGRESS.outcome("The claim is being transferred."));
    }
    // One that was made later under the same name is another's.
    Optional<DataVolume> source =
        live.get(DataVolume.class, transfer.source())
            .filter(found -> Meta.is(child, Annotations.CREATED_FOR, Meta.uid(found)));
    Optional<DataVolume> target = live.get(DataVolume.class, transfer.target());
    if (target.isEmpty()) {
      if (source.isEmpty()) {
        return Reason.CLAIM_DELETED.outcome(
            "The DataVolume was deleted on the way. Its claim is now " + transfer.target() + ".");
      }
      writes.create(beside(transfer, source.get()));
    } else if (!Meta.is(target.get(), Annotations.OBJECT_TRANSFER, Meta.name(transfer))) {
      return Reason.ERR_RESOURCE_EXISTS.outcome(
          "The target " + transfer.target() + " already exists.");
    }
    source.ifPresent(writes::delete);
    Optional<DataVolume> arrived = view.get(resources.dataVolumes(), transfer.target());
    if (arrived.filter(DataVolume::succeeded).isPresent()) {
      return Outcome.done();
    }
    // Its tenant may have deleted the claim by now, or removed its marks of success.
    return arrived
        .flatMap(found -> Condition.find(found.status().conditions(), "Ready"))
        .filter(ready -> !Reason.routine(String.valueOf(ready.reason())))
        .map(
            ready ->
                Reason.CLAIM_NOT_READY.outcome(
                    "The new DataVolume cannot adopt its claim. " + ready.message()))
        .orElse(Reason.IN_PROGRESS.outcome("The new DataVolume is adopting its claim."));
  }

  private ObjectTransfer transferClaim(ObjectTransfer transfer, Key key, CacheView view) {
    DataVolume source =
        view.get(resources.dataVolumes(), transfer.source())
            .filter(found -> found.succeeded() && !Meta.deleting(found))
            .orElseThrow(
                () ->
                    Reason.CLAIM_NOT_READY.halt(
                        "The DataVolume "
                            + transfer.source()
                            + " does not exist, or has not succeeded yet."));
    ObjectTransferValidator.requireAnnotations(transfer, live.confirm(source));
    validator.requireFreeTarget(transfer);
    var child = new ObjectTransfer();
    child.setMetadata(
        new ObjectMetaBuilder()
            .withName(key.name())
            .withLabels(Labels.COMMON)
            .addToAnnotations(Annotations.CREATED_FOR, Meta.uid(source))
            .withOwnerReferences(Meta.controlledBy(transfer))
            .build());
    child.setSpec(
        new ObjectTransfer.Spec(
            new ObjectTransfer.Source(
                null,
                "PersistentVolumeClaim",
                transfer.source().namespace(),
                transfer.source().name(),
                null),
            transfer.getSpec().target(),
            Meta.name(transfer)));
    live.confirm(transfer);
    return writes
        .create(child)
        .orElseThrow(() -> new Stale("The claim's transfer exists already."));
  }

  private static DataVolume beside(ObjectTransfer transfer, DataVolume source) {
    Map<String, String> annotations = new HashMap<>(Meta.annotations(source));
    annotations.keySet().removeAll(List.of(Annotations.GRANT, Annotations.LAST_APPLIED));
    annotations.put(Annotations.PRE_POPULATED, transfer.target().name());
    annotations.put(Annotations.OBJECT_TRANSFER, Meta.name(transfer));
    var target = new DataVolume();
    target.setMetadata(
        new ObjectMetaBuilder()
            .withNamespace(transfer.target().namespace())
            .withName(transfer.target().name())
            .withLabels(Meta.labels(source))
            .withAnnotations(annotations)
            .build());
    target.setSpec(source.getSpec());
    return target;
  }
}
