package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.datasource.DataSourceResolver;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.protocol.Job;
import io.decant.runtime.Stale;
import io.decant.security.grant.Grants;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.request.RequestReader;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Builds the request for a DataVolume's claim from the DataVolume itself, and on its authority. */
@ApplicationScoped
public class DataVolumeAdapter implements RequestAdapter {
  private final CustomResourceCaches resources;
  private final DataVolumeAdmissionRule rule;
  private final Grants grants;

  @Inject
  DataVolumeAdapter(CustomResourceCaches resources, DataVolumeAdmissionRule rule, Grants grants) {
    this.resources = resources;
    this.rule = rule;
    this.grants = grants;
  }

  @Override
  public Way way() {
    return Way.DATA_VOLUME;
  }

  @Override
  public Optional<Summary> summary(PersistentVolumeClaim claim, CacheView view) {
    return owner(claim, view)
        .filter(DataVolumeSources::named)
        .map(
            volume ->
                new Summary(
                    this,
                    DataVolumeSources.kind(volume),
                    claim.getSpec().getDataSourceRef() == null,
                    RequestReader.revision(claim, Meta.uid(volume)),
                    completion(volume, claim)));
  }

  /** A clone that has begun stays with its source, though the DataSource may move on. */
  @Override
  public Request read(PersistentVolumeClaim claim, Optional<Source.Stored> pinned, CacheView view) {
    DataVolume volume =
        owner(claim, view)
            .filter(owner -> !owner.succeeded())
            .orElseThrow(() -> new Stale("The DataVolume has changed."));
    return request(volume, pinned, diskBytes(volume, claim), view);
  }

  private static Completion completion(DataVolume volume, PersistentVolumeClaim claim) {
    if (volume.succeeded()) {
      return Completion.SETTLED;
    }
    boolean madeToFill =
        TransferKind.finalizerOn(claim).isPresent()
            || (Meta.is(claim, Annotations.CREATED_FOR, Meta.uid(volume))
                && !Meta.has(volume, Annotations.CHECK_STATIC_VOLUME));
    return madeToFill ? Completion.BY_RECORD : Completion.BY_MARKS;
  }

  /** The size that a file is grown to: the DataVolume's, or else what was measured of an image. */
  private static long diskBytes(DataVolume volume, PersistentVolumeClaim claim) {
    long asked = volume.getSpec().claim().requestedBytes();
    if (DataVolumeSources.kind(volume) == TransferKind.CLONE
        && (asked == 0 || Request.content(volume.getSpec().contentType()) == Job.Content.ARCHIVE)) {
      return 0;
    }
    return Meta.number(claim, Annotations.DISK_BYTES)
        .map(noted -> asked > 0 ? Sizes.roundUpToMib(asked) : noted)
        .orElse(0L);
  }

  @Override
  public TransferControls controls(PersistentVolumeClaim claim, CacheView view) {
    return TransferControls.of(claim).or(owner(claim, view));
  }

  @Override
  public List<Permission> needs(PersistentVolumeClaim claim) {
    return List.of();
  }

  /** Halts unless the source is known, valid and covered by the DataVolume's grant. */
  Request request(
      DataVolume volume, Optional<Source.Stored> pinned, long diskBytes, CacheView view) {
    DataVolume.Spec spec = volume.getSpec();
    Source origin =
        DataVolumeSources.direct(volume)
            .or(() -> pinned)
            .orElseGet(
                () ->
                    DataSourceResolver.resolve(
                        DataVolumeSources.reference(volume).orElseThrow(),
                        key -> view.get(resources.dataSources(), key)));
    grants.require(volume, rule.asked(volume), DataVolumeSources.needs(volume, origin));
    return Request.of(origin, spec, spec.serviceAccountName(), diskBytes);
  }

  private Optional<DataVolume> owner(PersistentVolumeClaim claim, CacheView view) {
    return Meta.controller(claim)
        .filter(reference -> reference.getKind().equals("DataVolume"))
        .flatMap(_ -> view.get(resources.dataVolumes(), Meta.key(claim)))
        .filter(volume -> Meta.controls(volume, claim));
  }
}
