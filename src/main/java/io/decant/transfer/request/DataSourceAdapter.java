package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.local.claim.DataSourceName;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/**
 * Builds a request from the {@code dataSource} of a local claim whose source is on another node. As
 * in Kubernetes, whoever may create a claim may clone any other in its namespace.
 */
@ApplicationScoped
public class DataSourceAdapter implements RequestAdapter {
  private final Caches caches;

  @Inject
  DataSourceAdapter(Caches caches) {
    this.caches = caches;
  }

  @Override
  public Way way() {
    return Way.DATA_SOURCE;
  }

  /** Once it is filled, the claim is like any that its provisioner cloned. */
  @Override
  public Optional<Summary> summary(PersistentVolumeClaim claim, CacheView view) {
    return DataSourceName.toCopy(claim)
        .filter(
            _ -> Claims.volumeName(claim).isEmpty() || TransferKind.finalizerOn(claim).isPresent())
        .filter(
            _ ->
                caches
                    .classOf(claim)
                    .filter(found -> Claims.isLocal(found.getProvisioner()))
                    .isPresent())
        .map(
            _ ->
                new Summary(
                    this,
                    TransferKind.CLONE,
                    false,
                    RequestReader.revision(claim, ""),
                    Completion.BY_RECORD));
  }

  @Override
  public Request read(PersistentVolumeClaim claim, Optional<Source.Stored> pinned, CacheView view) {
    DataSourceName source = DataSourceName.toCopy(claim).orElseThrow();
    PersistentVolumeClaim original =
        source.snapshot() ? claim : view.source(caches.claims(), source.key()).orElse(claim);
    return new Request(
        new Source.Stored(source.snapshot(), source.key()),
        Request.content(Meta.annotations(original).get(Annotations.CONTENT_TYPE)),
        null,
        null,
        null,
        0);
  }

  @Override
  public List<Permission> needs(PersistentVolumeClaim claim) {
    return List.of();
  }
}
