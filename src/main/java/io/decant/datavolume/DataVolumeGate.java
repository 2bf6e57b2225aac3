package io.decant.datavolume;

import io.decant.access.Gate;
import io.decant.access.Need;
import io.decant.api.Annotations;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Json;
import io.decant.api.Meta;
import io.decant.cluster.Live;
import io.decant.plan.Origin;
import io.decant.plan.Request;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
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
public class DataVolumeGate implements Gate {
  private final Live live;
  private final Adoption adoption;

  @Inject
  DataVolumeGate(Live live, Adoption adoption) {
    this.live = live;
    this.adoption = adoption;
  }

  @Override
  public Class<DataVolume> kind() {
    return DataVolume.class;
  }

  @Override
  public boolean podRightsSuffice() {
    return true;
  }

  @Override
  public String asked(HasMetadata request) {
    DataVolume.Spec spec = kind().cast(request).getSpec();
    return Json.SERIALIZATION.asJson(
        Arrays.asList(spec.source(), spec.sourceRef(), spec.serviceAccountName()));
  }

  @Override
  public Demand demand(HasMetadata request) {
    DataVolume volume = kind().cast(request);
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
    Optional<Key> reference = Origins.reference(volume);
    if (reference.isEmpty()) {
      return Demand.of(
          Origins.direct(volume).map(origin -> Origins.needs(volume, origin)).orElse(List.of()));
    }
    // Whoever repoints a DataSource can write in its namespace, so rights there may be granted
    // whole.
    List<Need> beside =
        reference.get().namespace().equals(namespace)
            ? List.of()
            : Need.anySourceIn(reference.get().namespace());
    try {
      Origin origin = DataSources.resolve(reference.get(), key -> live.get(DataSource.class, key));
      return new Demand(Origins.needs(volume, origin), beside);
    } catch (Halt unresolved) {
      List<Need> account =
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
      throw Adoption.inTheWay(claim.get());
    }
    return claim.isPresent();
  }
}
