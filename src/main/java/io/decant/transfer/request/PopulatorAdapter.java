package io.decant.transfer.request;

import io.decant.api.Cdi;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Watch;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.CustomResource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Builds a request from the populator object that a claim's {@code dataSourceRef} names. */
abstract class PopulatorAdapter<T extends CustomResource<?, ?>> implements RequestAdapter {
  final Watch<T> populators;
  private final PopulatorCopies copies;
  private final Reason absent;
  private final TransferKind transferKind;

  /** {@code absent} is the reason to wait with until the object exists. */
  PopulatorAdapter(
      Watch<T> populators, PopulatorCopies copies, Reason absent, TransferKind transferKind) {
    this.copies = copies;
    this.populators = populators;
    this.absent = absent;
    this.transferKind = transferKind;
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
  public Optional<Summary> summary(PersistentVolumeClaim claim, CacheView view) {
    return key(claim)
        .map(
            key ->
                find(claim, key, view)
                    .map(found -> Serialization.SERIALIZATION.asJson(found.getSpec()))
                    .orElse(""))
        .map(
            spec ->
                new Summary(
                    this,
                    transferKind,
                    false,
                    RequestReader.revision(claim, spec),
                    Completion.BY_MARKS));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, Optional<Source.Stored> pinned, CacheView view) {
    Key key = key(claim).orElseThrow();
    return read(
        claim,
        find(claim, key, view)
            .orElseThrow(
                () ->
                    absent.halt("The " + populators.kind() + " " + key + " does not exist yet.")));
  }

  @Override
  public List<Permission> needs(PersistentVolumeClaim claim) {
    return key(claim).isPresent() ? Request.serviceAccountNeeds(claim) : List.of();
  }

  @Override
  public Map<String, String> requestCopy(PersistentVolumeClaim claim, CacheView view) {
    return key(claim)
        .flatMap(key -> find(claim, key, view))
        .map(populator -> copies.annotation(claim, populator))
        .orElse(Map.of());
  }

  private Optional<T> find(PersistentVolumeClaim claim, Key key, CacheView view) {
    return view.get(populators, key)
        .or(
            () ->
                copies.read(
                    claim,
                    new Key(key.namespace(), transferKind.stagingPrefix() + Meta.uid(claim)),
                    key,
                    populators.type()));
  }

  Optional<Key> key(PersistentVolumeClaim claim) {
    return Optional.ofNullable(claim.getSpec().getDataSourceRef())
        .filter(
            ref -> Cdi.GROUP.equals(ref.getApiGroup()) && populators.kind().equals(ref.getKind()))
        .map(ref -> new Key(namespace(claim), ref.getName()));
  }
}
