package io.decant.datavolume;

import io.decant.access.Identity;
import io.decant.access.Need;
import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.cluster.Resources;
import io.decant.cluster.Stale;
import io.decant.cluster.View;
import io.decant.plan.Adapter;
import io.decant.plan.Completion;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.plan.Requests;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Builds the request for a DataVolume's claim from the DataVolume itself, and on its authority. */
@ApplicationScoped
public class DataVolumeAdapter implements Adapter {
  private final Resources resources;
  private final DataVolumeGate gate;
  private final Identity identity;

  @Inject
  DataVolumeAdapter(Resources resources, DataVolumeGate gate, Identity identity) {
    this.resources = resources;
    this.gate = gate;
    this.identity = identity;
  }

  @Override
  public Way way() {
    return Way.DATA_VOLUME;
  }

  @Override
  public Optional<Ask> ask(PersistentVolumeClaim claim, View view) {
    return owner(claim, view)
        .filter(Origins::named)
        // A finished DataVolume never fills again, even if its claim's marks are gone.
        .filter(volume -> !volume.succeeded() || Completion.marked(claim))
        .map(
            volume ->
                new Ask(
                    this,
                    Origins.cloning(volume),
                    claim.getSpec().getDataSourceRef() == null,
                    Requests.revision(claim, Meta.uid(volume))));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, View view) {
    DataVolume volume =
        owner(claim, view)
            .filter(owner -> !owner.succeeded())
            .orElseThrow(() -> new Stale("The DataVolume has changed."));
    // A clone that has begun stays with its source, though the DataSource may move on.
    Optional<Origin.Stored> pinned =
        Meta.annotation(claim, Annotations.SOURCE)
            .filter(_ -> Meta.has(claim, Annotations.PHASE))
            .flatMap(Origin.Stored::parse);
    return request(volume, pinned, Meta.number(claim, Annotations.DISK_BYTES).orElse(0L), view);
  }

  @Override
  public List<Need> needs(PersistentVolumeClaim claim) {
    return List.of();
  }

  /** Halts unless the source is known, valid and covered by the DataVolume's grant. */
  Request request(DataVolume volume, Optional<Origin.Stored> pinned, long diskBytes, View view) {
    DataVolume.Spec spec = volume.getSpec();
    Origin origin =
        Origins.direct(volume)
            .or(() -> pinned)
            .orElseGet(
                () ->
                    DataSources.resolve(
                        Origins.reference(volume).orElseThrow(),
                        key -> view.get(resources.dataSources(), key)));
    identity.grants().require(volume, gate.asked(volume), Origins.needs(volume, origin));
    return Request.of(origin, spec, spec.serviceAccountName(), diskBytes);
  }

  private Optional<DataVolume> owner(PersistentVolumeClaim claim, View view) {
    return Meta.controller(claim)
        .filter(reference -> reference.getKind().equals("DataVolume"))
        .flatMap(_ -> view.get(resources.dataVolumes(), Meta.key(claim)))
        .filter(volume -> Meta.controls(volume, claim));
  }
}
