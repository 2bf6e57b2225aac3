package io.decant.cron;

import io.decant.api.Annotations;
import io.decant.api.DataImportCron;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.decant.reconcile.Reason;
import io.decant.security.grant.RequestValidator;
import io.decant.transfer.model.Source;
import io.decant.transfer.plan.CloneSources;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the earlier import to which a DataImportCron is pinned. */
@ApplicationScoped
public class PinnedImports implements RequestValidator<DataImportCron> {
  static final String REASON = "Pinned";

  private final CloneSources sources;

  @Inject
  PinnedImports(CloneSources sources) {
    this.sources = sources;
  }

  @Override
  public Class<DataImportCron> kind() {
    return DataImportCron.class;
  }

  @Override
  public void validate(DataImportCron cron, @Nullable DataImportCron before) {
    // A new one may come from a backup, ahead of its imports.
    if (before != null && !nameIn(cron).equals(nameIn(before))) {
      var _ = of(cron, CacheView.UNTRACKED);
    }
  }

  /** Empty if it is not pinned. Halts unless that import is its own, and can be cloned. */
  Optional<Source.Stored> of(DataImportCron cron, CacheView view) {
    return nameIn(cron)
        .map(name -> new Key(Meta.namespace(cron), name))
        .map(
            key -> {
              Source.Stored kept =
                  Stream.of(Source.Stored.snapshot(key), Source.Stored.claim(key))
                      .filter(
                          stored ->
                              sources
                                  .find(stored, view)
                                  .filter(found -> CronOwnership.labelled(cron, found))
                                  .isPresent())
                      .findFirst()
                      .orElseThrow(
                          () ->
                              Reason.INVALID_REQUEST.halt(
                                  "%s names %s, which is no import of this DataImportCron. List them with: kubectl -n %s get pvc,volumesnapshots -l %s=%s"
                                      .formatted(
                                          Annotations.PINNED_IMPORT,
                                          key.name(),
                                          key.namespace(),
                                          DataImportCron.LABEL,
                                          Meta.name(cron))));
              sources.requireReady(kept, view);
              return kept;
            });
  }

  private static Optional<String> nameIn(DataImportCron cron) {
    return Meta.objectName(Meta.annotations(cron).get(Annotations.PINNED_IMPORT));
  }
}
