package io.decant.populator;

import io.decant.access.Identity;
import io.decant.access.Need;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.api.VolumeUploadSource;
import io.decant.cluster.Resources;
import io.decant.cluster.View;
import io.decant.plan.Adapter;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Builds a request from the VolumeUploadSource that a claim names. */
@ApplicationScoped
public class UploadSourceAdapter implements Adapter {
  private final Resources resources;
  private final Identity identity;

  @Inject
  UploadSourceAdapter(Resources resources, Identity identity) {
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
        .map(key -> view.get(resources.uploadSources(), key))
        .map(populator -> new Ask(this, false, false, PopulatorRef.revision(claim, populator)));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, View view) {
    Key key = key(claim).orElseThrow();
    VolumeUploadSource.Spec spec =
        view.get(resources.uploadSources(), key)
            .orElseThrow(
                () ->
                    Halt.waiting(
                        "UploadWithoutSource",
                        "The VolumeUploadSource " + key + " does not exist yet."))
            .spec();
    identity.grants().require(claim, RequestAnnotations.asked(claim), needs(claim));
    return Request.of(new Origin.Upload(), claim)
        .overriddenBy(spec.contentType(), spec.preallocation(), null);
  }

  @Override
  public List<Need> needs(PersistentVolumeClaim claim) {
    return key(claim).isPresent() ? Request.serviceAccountNeeds(claim) : List.of();
  }

  private static Optional<Key> key(PersistentVolumeClaim claim) {
    return PopulatorRef.name(claim, VolumeUploadSource.class)
        .map(name -> new Key(Meta.namespace(claim), name));
  }
}
