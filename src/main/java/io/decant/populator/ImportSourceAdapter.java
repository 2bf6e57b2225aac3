package io.decant.populator;

import io.decant.access.Gate;
import io.decant.access.Grants;
import io.decant.access.Identity;
import io.decant.access.Need;
import io.decant.api.Json;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.api.VolumeImportSource;
import io.decant.cluster.Resources;
import io.decant.cluster.View;
import io.decant.plan.Adapter;
import io.decant.plan.Image;
import io.decant.plan.Request;
import io.decant.plan.Requests;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/**
 * Builds a request from the VolumeImportSource that a claim names. Whoever writes that object
 * chooses where its Secrets go, so it has a gate and a grant of its own.
 */
@ApplicationScoped
public class ImportSourceAdapter implements Adapter, Gate {
  private final Resources resources;
  private final Identity identity;

  @Inject
  ImportSourceAdapter(Resources resources, Identity identity) {
    this.resources = resources;
    this.identity = identity;
  }

  @Override
  public Way way() {
    return Way.POPULATOR;
  }

  @Override
  public Optional<Ask> ask(PersistentVolumeClaim claim, View view) {
    return key(claim)
        .map(
            key ->
                new Ask(
                    this,
                    false,
                    false,
                    PopulatorRef.revision(claim, view.get(resources.importSources(), key))));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, View view) {
    Key key = key(claim).orElseThrow();
    VolumeImportSource populator =
        view.get(resources.importSources(), key)
            .orElseThrow(
                () ->
                    Halt.waiting(
                        "ImportWithoutSource",
                        "The VolumeImportSource " + key + " does not exist yet."));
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
  public List<Need> needs(PersistentVolumeClaim claim) {
    return key(claim).isPresent() ? Request.serviceAccountNeeds(claim) : List.of();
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

  private static Optional<Key> key(PersistentVolumeClaim claim) {
    return PopulatorRef.name(claim, VolumeImportSource.class)
        .map(name -> new Key(Meta.namespace(claim), name));
  }
}
