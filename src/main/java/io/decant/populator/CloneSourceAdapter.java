package io.decant.populator;

import io.decant.access.Identity;
import io.decant.access.Need;
import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.api.TypedName;
import io.decant.api.VolumeCloneSource;
import io.decant.cluster.Live;
import io.decant.cluster.Resources;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.plan.Requests;
import io.decant.plan.Waits;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds a request from the VolumeCloneSource that a claim names. */
@ApplicationScoped
public class CloneSourceAdapter extends PopulatorAdapter<VolumeCloneSource> {
  private final Live live;
  private final Identity identity;

  @Inject
  CloneSourceAdapter(Resources resources, Live live, Identity identity) {
    super(resources.cloneSources(), Waits.FOR_SOURCE, true);
    this.live = live;
    this.identity = identity;
  }

  @Override
  String namespace(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.SOURCE_NAMESPACE)
        .or(() -> Meta.text(claim.getSpec().getDataSourceRef().getNamespace()))
        .orElse(Meta.namespace(claim));
  }

  @Override
  Request read(PersistentVolumeClaim claim, VolumeCloneSource populator) {
    Origin.Stored origin = origin(populator);
    identity
        .grants()
        .require(
            claim,
            RequestAnnotations.asked(claim),
            withAccount(claim, origin.needs(Meta.namespace(claim))));
    if (Meta.text(populator.getSpec().source().namespace())
        .filter(named -> !named.equals(Meta.namespace(populator)))
        .isPresent()) {
      throw Requests.invalid("A VolumeCloneSource must be in its source's namespace.");
    }
    return Request.of(origin, claim)
        .overriddenBy(
            null, populator.getSpec().preallocation(), populator.getSpec().priorityClassName());
  }

  /** What the populator names now is granted; one that does not exist yet could name anything. */
  @Override
  public List<Need> needs(PersistentVolumeClaim claim) {
    Optional<Key> key = key(claim);
    if (key.isEmpty()) {
      return List.of();
    }
    if (key.get().namespace().equals(Meta.namespace(claim))) {
      return Request.serviceAccountNeeds(claim);
    }
    return withAccount(
        claim,
        live.get(VolumeCloneSource.class, key.get())
            .map(populator -> origin(populator).needs(Meta.namespace(claim)))
            .orElse(Need.anySourceIn(key.get().namespace())));
  }

  private static List<Need> withAccount(PersistentVolumeClaim claim, List<Need> needs) {
    return Stream.concat(needs.stream(), Request.serviceAccountNeeds(claim).stream()).toList();
  }

  private static Origin.Stored origin(VolumeCloneSource populator) {
    TypedName source = populator.getSpec().source();
    return new Origin.Stored(
        source.kind().equals("VolumeSnapshot"),
        new Key(Meta.namespace(populator), source.name().strip()));
  }
}
