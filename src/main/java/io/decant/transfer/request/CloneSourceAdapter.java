package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.api.TypedName;
import io.decant.api.VolumeCloneSource;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.LiveReader;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Grants;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds a request from the VolumeCloneSource that a claim names. */
@ApplicationScoped
public class CloneSourceAdapter extends PopulatorAdapter<VolumeCloneSource> {
  private final LiveReader live;
  private final Grants grants;

  @Inject
  CloneSourceAdapter(
      CustomResourceCaches resources, LiveReader live, Grants grants, PopulatorCopies copies) {
    super(resources.cloneSources(), copies, Reason.CLONE_WITHOUT_SOURCE, TransferKind.CLONE);
    this.live = live;
    this.grants = grants;
  }

  @Override
  String namespace(PersistentVolumeClaim claim) {
    return sourceNamespace(claim);
  }

  /** Only for a claim that has a {@code dataSourceRef}. */
  public static String sourceNamespace(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.SOURCE_NAMESPACE)
        .or(() -> Meta.text(claim.getSpec().getDataSourceRef().getNamespace()))
        .orElse(Meta.namespace(claim));
  }

  @Override
  Request read(PersistentVolumeClaim claim, VolumeCloneSource populator) {
    Source.Stored origin = origin(populator);
    grants.require(
        claim,
        RequestAnnotations.asked(claim),
        withAccount(claim, origin.needs(Meta.namespace(claim))));
    if (Meta.text(populator.getSpec().source().namespace())
        .filter(named -> !named.equals(Meta.namespace(populator)))
        .isPresent()) {
      throw Reason.INVALID_REQUEST.halt("A VolumeCloneSource must be in its source's namespace.");
    }
    return Request.of(origin, claim)
        .overriddenBy(
            null, populator.getSpec().preallocation(), populator.getSpec().priorityClassName());
  }

  /** What the populator names now is granted; one that does not exist yet could name anything. */
  @Override
  public List<Permission> needs(PersistentVolumeClaim claim) {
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
            .orElse(Permission.anySourceIn(key.get().namespace())));
  }

  private static List<Permission> withAccount(PersistentVolumeClaim claim, List<Permission> needs) {
    return Stream.concat(needs.stream(), Request.serviceAccountNeeds(claim).stream()).toList();
  }

  public static Source.Stored origin(VolumeCloneSource populator) {
    TypedName source = populator.getSpec().source();
    return new Source.Stored(
        source.kind().equals("VolumeSnapshot"),
        new Key(Meta.namespace(populator), source.name().strip()));
  }
}
