package io.decant.populator;

import io.decant.access.Need;
import io.decant.api.Cdi;
import io.decant.api.Json;
import io.decant.api.Meta;
import io.decant.cluster.View;
import io.decant.cluster.Watch;
import io.decant.plan.Adapter;
import io.decant.plan.Request;
import io.decant.plan.Requests;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.List;
import java.util.Optional;

/** Builds a request from the populator object that a claim's {@code dataSourceRef} names. */
abstract class PopulatorAdapter<T extends CustomResource<?, ?>> implements Adapter {
  private final Watch<T> populators;
  private final String absent;
  private final boolean cloning;

  /** {@code absent} is the reason to wait with until the object exists. */
  PopulatorAdapter(Watch<T> populators, String absent, boolean cloning) {
    this.populators = populators;
    this.absent = absent;
    this.cloning = cloning;
  }

  /** Halts if the request is invalid or not authorized. */
  abstract Request read(PersistentVolumeClaim claim, T populator);

  /** Where the claim's populator is. */
  String namespace(PersistentVolumeClaim claim) {
    return Meta.namespace(claim);
  }

  @Override
  public Way way() {
    return Way.POPULATOR;
  }

  /**
   * The revision changes when the object is edited, or replaced by one that says something else.
   */
  @Override
  public Optional<Ask> ask(PersistentVolumeClaim claim, View view) {
    return key(claim)
        .map(
            key ->
                view.get(populators, key)
                    .map(found -> Json.SERIALIZATION.asJson(found.getSpec()))
                    .orElse(""))
        .map(spec -> new Ask(this, cloning, false, Requests.revision(claim, spec)));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, View view) {
    Key key = key(claim).orElseThrow();
    return read(
        claim,
        view.get(populators, key)
            .orElseThrow(
                () ->
                    Halt.waiting(
                        absent, "The " + populators.kind() + " " + key + " does not exist yet.")));
  }

  @Override
  public List<Need> needs(PersistentVolumeClaim claim) {
    return key(claim).isPresent() ? Request.serviceAccountNeeds(claim) : List.of();
  }

  Optional<Key> key(PersistentVolumeClaim claim) {
    return Optional.ofNullable(claim.getSpec().getDataSourceRef())
        .filter(
            ref -> Cdi.GROUP.equals(ref.getApiGroup()) && populators.kind().equals(ref.getKind()))
        .map(ref -> new Key(namespace(claim), ref.getName()));
  }
}
