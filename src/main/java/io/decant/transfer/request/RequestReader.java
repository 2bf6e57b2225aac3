package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.kube.cache.CacheView;
import io.decant.runtime.Digests;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds what a claim asks for. */
@ApplicationScoped
public class RequestReader {
  /** Options that are part of a request's revision: changing one starts a failed request anew. */
  private static final List<String> DECIDING_OPTIONS =
      List.of(
          Annotations.REPLACE,
          Annotations.PRESERVE_OWNERSHIP,
          Annotations.PERMISSIVE_CLONE,
          Annotations.CLONE_IN_USE,
          Annotations.CONTENT_TYPE,
          Annotations.ARCHIVE_MEMBER);

  private final List<RequestAdapter> adapters;

  @Inject
  RequestReader(Instance<RequestAdapter> adapters) {
    this.adapters = adapters.stream().sorted(Comparator.comparing(RequestAdapter::way)).toList();
  }

  /** A revision over the claim's own annotations and whatever else its adapter reads. */
  public static String revision(PersistentVolumeClaim claim, String more) {
    return Digests.of(
        RequestAnnotations.asked(claim),
        DECIDING_OPTIONS.stream().map(option -> Meta.annotation(claim, option).orElse("")).toList(),
        more);
  }

  /** A temporary claim never asks for anything. */
  public Optional<RequestAdapter.Summary> summary(PersistentVolumeClaim claim, CacheView view) {
    return Temporaries.looksTemporary(claim)
        ? Optional.empty()
        : adapters.stream().flatMap(adapter -> adapter.summary(claim, view).stream()).findFirst();
  }
}
