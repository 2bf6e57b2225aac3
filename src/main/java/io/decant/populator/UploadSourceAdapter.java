package io.decant.populator;

import io.decant.access.Identity;
import io.decant.api.RequestAnnotations;
import io.decant.api.VolumeUploadSource;
import io.decant.cluster.Resources;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Builds a request from the VolumeUploadSource that a claim names. */
@ApplicationScoped
public class UploadSourceAdapter extends PopulatorAdapter<VolumeUploadSource> {
  private final Identity identity;

  @Inject
  UploadSourceAdapter(Resources resources, Identity identity) {
    super(resources.uploadSources(), "UploadWithoutSource", false);
    this.identity = identity;
  }

  @Override
  Request read(PersistentVolumeClaim claim, VolumeUploadSource populator) {
    identity.grants().require(claim, RequestAnnotations.asked(claim), needs(claim));
    return Request.of(new Origin.Upload(), claim)
        .overriddenBy(populator.spec().contentType(), populator.spec().preallocation(), null);
  }
}
