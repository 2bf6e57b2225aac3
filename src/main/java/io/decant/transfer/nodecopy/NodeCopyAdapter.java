package io.decant.transfer.nodecopy;

import io.decant.api.Annotations;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.reconcile.Halt;
import io.decant.runtime.Settings;
import io.decant.security.grant.Permission;
import io.decant.security.pki.KeyRingStore;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferControls;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.Waits;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.request.RequestReader;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** Has the pipeline fill a node copy. Each clone that uses it is authorized for its origin. */
@ApplicationScoped
public class NodeCopyAdapter implements RequestAdapter {
  private final Settings settings;
  private final KeyRingStore keys;
  private final NodeCopyUsers users;

  @Inject
  NodeCopyAdapter(Settings settings, KeyRingStore keys, NodeCopyUsers users) {
    this.settings = settings;
    this.keys = keys;
    this.users = users;
  }

  @Override
  public Way way() {
    return Way.NODE_COPY;
  }

  @Override
  public Optional<Summary> summary(PersistentVolumeClaim claim, CacheView view) {
    return Optional.of(claim)
        .filter(_ -> settings.isNodeCopy(Meta.key(claim)))
        .flatMap(_ -> Meta.annotation(claim, Annotations.COPY_OF))
        .map(
            asked ->
                new Summary(
                    this,
                    TransferKind.CLONE,
                    false,
                    RequestReader.revision(claim, asked),
                    Completion.BY_RECORD));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, Optional<Source.Stored> pinned, CacheView view) {
    NodeCopy copy = NodeCopy.of(claim, keys.signer()).orElseThrow(() -> new Halt(Waits.cleanup()));
    String peer = copy.peer();
    return Request.of(
        peer == null ? copy.origin() : Source.Stored.claim(new Key(settings.namespace(), peer)),
        claim);
  }

  @Override
  public TransferControls controls(PersistentVolumeClaim claim, CacheView view) {
    return users.controlsOf(claim);
  }

  @Override
  public List<Permission> needs(PersistentVolumeClaim claim) {
    return List.of();
  }
}
