package io.decant.transfer.request;

import io.decant.api.RequestAnnotations;
import io.decant.api.VolumeUploadSource;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Grants;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Builds a request from the VolumeUploadSource that a claim names. */
@ApplicationScoped
public class UploadSourceAdapter extends PopulatorAdapter<VolumeUploadSource> {
  private final Grants grants;

  @Inject
  UploadSourceAdapter(CustomResourceCaches resources, Grants grants, PopulatorCopies copies) {
    super(resources.uploadSources(), copies, Reason.UPLOAD_WITHOUT_SOURCE, TransferKind.UPLOAD);
    this.grants = grants;
  }

  @Override
  Request read(PersistentVolumeClaim claim, VolumeUploadSource populator) {
    grants.require(claim, RequestAnnotations.asked(claim), needs(claim));
    return Request.of(new Source.Upload(), claim)
        .overriddenBy(populator.spec().contentType(), populator.spec().preallocation(), null);
  }
}
