package io.decant.populator;

import io.decant.access.Gate;
import io.decant.access.Grants;
import io.decant.access.Identity;
import io.decant.api.Json;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.api.VolumeImportSource;
import io.decant.cluster.Resources;
import io.decant.plan.Image;
import io.decant.plan.Request;
import io.decant.plan.Requests;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/**
 * Builds a request from the VolumeImportSource that a claim names. Whoever writes that object
 * chooses where its Secrets go, so it has a gate and a grant of its own.
 */
@ApplicationScoped
public class ImportSourceAdapter extends PopulatorAdapter<VolumeImportSource> implements Gate {
  private final Identity identity;

  @Inject
  ImportSourceAdapter(Resources resources, Identity identity) {
    super(resources.importSources(), "ImportWithoutSource", false);
    this.identity = identity;
  }

  @Override
  Request read(PersistentVolumeClaim claim, VolumeImportSource populator) {
    Key key = Meta.key(populator);
    VolumeImportSource.Spec spec = populator.getSpec();
    if (Meta.text(spec.targetClaim()).filter(only -> !only.equals(Meta.name(claim))).isPresent()) {
      throw Requests.invalid(
          "The VolumeImportSource "
              + key
              + " is only for its targetClaim, "
              + spec.targetClaim()
              + ".");
    }
    Image image = Image.of(spec.source()).checked();
    Grants grants = identity.grants();
    grants.require(populator, asked(populator), image.needs(key.namespace()));
    grants.require(claim, RequestAnnotations.asked(claim), needs(claim));
    return Request.of(image, claim).overriddenBy(spec.contentType(), spec.preallocation(), null);
  }

  @Override
  public Class<VolumeImportSource> kind() {
    return VolumeImportSource.class;
  }

  @Override
  public String asked(HasMetadata request) {
    return Json.SERIALIZATION.asJson(kind().cast(request).getSpec().source());
  }

  @Override
  public Demand demand(HasMetadata request) {
    return Demand.of(
        Image.of(kind().cast(request).getSpec().source()).needs(Meta.namespace(request)));
  }
}
