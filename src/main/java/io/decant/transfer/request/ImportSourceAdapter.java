package io.decant.transfer.request;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.api.Serialization;
import io.decant.api.VolumeImportSource;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Reason;
import io.decant.security.grant.AdmissionRule;
import io.decant.security.grant.Grants;
import io.decant.transfer.model.RemoteImage;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;

/**
 * Builds a request from the VolumeImportSource that a claim names. Whoever writes that object
 * chooses where its Secrets go, so it has an admission rule and a grant of its own.
 */
@ApplicationScoped
public class ImportSourceAdapter extends PopulatorAdapter<VolumeImportSource>
    implements AdmissionRule {
  private final Grants grants;

  @Inject
  ImportSourceAdapter(CustomResourceCaches resources, Grants grants, PopulatorCopies copies) {
    super(resources.importSources(), copies, Reason.IMPORT_WITHOUT_SOURCE, TransferKind.IMPORT);
    this.grants = grants;
  }

  @Override
  Request read(PersistentVolumeClaim claim, VolumeImportSource populator) {
    Key key = Meta.key(populator);
    VolumeImportSource.Spec spec = populator.getSpec();
    if (Meta.text(spec.targetClaim()).filter(only -> !only.equals(Meta.name(claim))).isPresent()) {
      throw Reason.INVALID_REQUEST.halt(
          "The VolumeImportSource "
              + key
              + " is only for its targetClaim, "
              + spec.targetClaim()
              + ".");
    }
    RemoteImage image = RemoteImage.of(spec.source()).checked();

    grants.require(populator, asked(populator), image.needs(key.namespace()));
    grants.require(claim, RequestAnnotations.asked(claim), needs(claim));
    return Request.of(image, claim).overriddenBy(spec.contentType(), spec.preallocation(), null);
  }

  @Override
  public Class<VolumeImportSource> kind() {
    return VolumeImportSource.class;
  }

  @Override
  public Optional<VolumeImportSource> standing(Key key) {
    return populators.get(key);
  }

  @Override
  public String asked(HasMetadata request) {
    return Serialization.SERIALIZATION.asJson(kind().cast(request).getSpec().source());
  }

  @Override
  public Demand demand(HasMetadata request) {
    return Demand.of(
        RemoteImage.of(kind().cast(request).getSpec().source()).needs(Meta.namespace(request)));
  }
}
