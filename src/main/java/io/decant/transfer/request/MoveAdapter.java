package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.VolumeMove;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Halt;
import io.decant.runtime.Settings;
import io.decant.security.grant.Permission;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.Waits;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Has the pipeline fill the claims through which a VolumeMove copies. */
@ApplicationScoped
public class MoveAdapter implements RequestAdapter {
  private static final String PURPOSE = "copyFrom";

  private final Settings settings;
  private final KeyRingStore keys;
  private final CustomResourceCaches resources;

  @Inject
  MoveAdapter(Settings settings, KeyRingStore keys, CustomResourceCaches resources) {
    this.settings = settings;
    this.keys = keys;
    this.resources = resources;
  }

  /** The annotation by which that claim asks for a copy of the source. */
  public Map<String, String> asking(Key claim, Key source) {
    return Map.of(Annotations.COPY_FROM, keys.signer().signJson(PURPOSE, claim, source));
  }

  public Optional<Key> sourceOf(PersistentVolumeClaim claim) {
    return Meta.annotation(claim, Annotations.COPY_FROM)
        .flatMap(text -> keys.signer().readJson(PURPOSE, Meta.key(claim), text, Key.class));
  }

  @Override
  public Way way() {
    return Way.MOVE;
  }

  @Override
  public Optional<Summary> summary(PersistentVolumeClaim claim, CacheView view) {
    return Optional.of(claim)
        .filter(_ -> settings.isMoveClaim(Meta.key(claim)))
        .flatMap(_ -> Meta.annotation(claim, Annotations.COPY_FROM))
        .map(
            asked ->
                new Summary(
                    this,
                    TransferKind.CLONE,
                    claim.getSpec().getDataSourceRef() == null,
                    RequestReader.revision(claim, asked),
                    Completion.BY_RECORD));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, Optional<Source.Stored> pinned, CacheView view) {
    return Request.of(
        Source.Stored.claim(sourceOf(claim).orElseThrow(() -> new Halt(Waits.cleanup()))), claim);
  }

  @Override
  public TransferControls controls(PersistentVolumeClaim claim, CacheView view) {
    return Meta.annotation(claim, Annotations.REQUESTED_BY)
        .flatMap(move -> view.get(resources.moves(), Key.parse(move)))
        .map(move -> controls(move, view))
        .orElse(TransferControls.of(claim));
  }

  /** The move's own, and those of its drain. */
  public TransferControls controls(VolumeMove move, CacheView view) {
    return TransferControls.of(move)
        .or(
            Meta.controller(move)
                .flatMap(owner -> view.get(resources.drains(), Key.cluster(owner.getName())))
                .filter(drain -> Meta.controls(drain, move)));
  }

  @Override
  public List<Permission> needs(PersistentVolumeClaim claim) {
    return List.of();
  }
}
