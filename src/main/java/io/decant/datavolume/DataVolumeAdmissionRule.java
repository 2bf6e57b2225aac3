package io.decant.datavolume;

import io.decant.api.Annotations;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.datasource.DataSourceResolver;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.write.LiveReader;
import io.decant.reconcile.Halt;
import io.decant.security.grant.AdmissionRule;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What the writer of a DataVolume must be entitled to, and what else refuses it at once. */
@ApplicationScoped
public class DataVolumeAdmissionRule implements AdmissionRule {
  private final LiveReader live;
  private final ClaimAdoption adoption;

  private final CustomResourceCaches resources;

  @Inject
  DataVolumeAdmissionRule(LiveReader live, ClaimAdoption adoption, CustomResourceCaches resources) {
    this.resources = resources;
    this.live = live;
    this.adoption = adoption;
  }

  @Override
  public Class<DataVolume> kind() {
    return DataVolume.class;
  }

  @Override
  public Optional<DataVolume> standing(Key key) {
    return resources.dataVolumes().get(key).filter(volume -> !volume.succeeded());
  }

  @Override
  public boolean podRightsSuffice() {
    return true;
  }

  @Override
  public String asked(HasMetadata request) {
    DataVolume.Spec spec = kind().cast(request).getSpec();
    return Serialization.SERIALIZATION.asJson(
        Arrays.asList(spec.source(), spec.sourceRef(), spec.serviceAccountName()));
  }

  @Override
  public Demand demand(HasMetadata request) {
    DataVolume volume = kind().cast(request);
    if (Meta.has(volume, Annotations.OBJECT_TRANSFER)
        && Meta.has(volume, Annotations.PRE_POPULATED)) {
      // Decant wrote it for a claim that is filled, and lends it none of its own rights.
      return Demand.of(List.of());
    }
    boolean adopts = Meta.text(Meta.name(volume)).isPresent() && adoptsExistingClaim(volume);
    boolean mayNeverRead =
        adopts
            || Meta.has(volume, Annotations.PRE_POPULATED)
            || Meta.has(volume, Annotations.CHECK_STATIC_VOLUME);
    if (!mayNeverRead) {
      return reading(volume);
    }
    // It is admitted without rights, but reads its source only with those that its writer had.
    try {
      Demand full = reading(volume);
      return new Demand(
          List.of(), Stream.concat(full.required().stream(), full.optional().stream()).toList());
    } catch (Halt unreadable) {
      return Demand.of(List.of());
    }
  }

  private Demand reading(DataVolume volume) {
    String namespace = Meta.namespace(volume);
    Optional<Key> reference = DataVolumeSources.reference(volume);
    if (reference.isEmpty()) {
      return Demand.of(
          DataVolumeSources.direct(volume)
              .map(origin -> DataVolumeSources.needs(volume, origin))
              .orElse(List.of()));
    }
    // Whoever repoints a DataSource can write in its namespace, so rights there may be granted
    // whole.
    List<Permission> beside =
        reference.get().namespace().equals(namespace)
            ? List.of()
            : Permission.anySourceIn(reference.get().namespace());
    try {
      Source origin =
          DataSourceResolver.resolve(reference.get(), key -> live.get(DataSource.class, key));
      return new Demand(DataVolumeSources.needs(volume, origin), beside);
    } catch (Halt unresolved) {
      List<Permission> account =
          Request.serviceAccountNeeds(namespace, volume.getSpec().serviceAccountName());
      return new Demand(Stream.concat(beside.stream().limit(1), account.stream()).toList(), beside);
    }
  }

  /**
   * Halts if a claim is in the way. One that is on its way out with an earlier DataVolume is not.
   */
  private boolean adoptsExistingClaim(DataVolume volume) {
    Optional<PersistentVolumeClaim> claim =
        live.get(PersistentVolumeClaim.class, Meta.key(volume))
            .filter(found -> !Meta.deleting(found))
            .filter(
                found ->
                    Meta.controller(found)
                        .filter(owner -> owner.getKind().equals(volume.getKind()))
                        .isEmpty());
    if (claim.isPresent() && !adoption.allowed(volume, claim.get())) {
      throw ClaimAdoption.inTheWay(claim.get());
    }
    return claim.isPresent();
  }
}
