package io.decant.plan;

import io.decant.access.Gate;
import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.cluster.Digests;
import io.decant.cluster.View;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Finds what a claim asks for, and is the admission check's gate for claims. */
@ApplicationScoped
public class Requests implements Gate {
  /** Options that are part of a request's revision: changing one starts a failed request anew. */
  private static final List<String> DECIDING_OPTIONS =
      List.of(
          Annotations.REPLACE,
          Annotations.PRESERVE_OWNERSHIP,
          Annotations.PERMISSIVE_CLONE,
          Annotations.CLONE_IN_USE,
          Annotations.CONTENT_TYPE,
          Annotations.ARCHIVE_MEMBER);

  private final List<Adapter> adapters;

  @Inject
  Requests(Instance<Adapter> adapters) {
    this.adapters = adapters.stream().sorted(Comparator.comparing(Adapter::way)).toList();
  }

  /** Not final: the claim goes on once the user corrects it. */
  public static Halt invalid(String message) {
    return Halt.retry("InvalidRequest", message);
  }

  /** A revision over the claim's own annotations and whatever else its adapter reads. */
  public static String revision(PersistentVolumeClaim claim, String more) {
    return Digests.of(
        RequestAnnotations.asked(claim),
        DECIDING_OPTIONS.stream().map(option -> Meta.annotation(claim, option).orElse("")).toList(),
        more);
  }

  /** What the claim asks for, unless it has been filled already. */
  public Optional<Adapter.Ask> unfilled(PersistentVolumeClaim claim, View view) {
    return ask(claim, view).filter(ask -> !Completion.filled(claim, ask));
  }

  /** A temporary claim never asks for anything. */
  public Optional<Adapter.Ask> ask(PersistentVolumeClaim claim, View view) {
    return Meta.has(claim, Annotations.SEAL)
        ? Optional.empty()
        : adapters.stream().flatMap(adapter -> adapter.ask(claim, view).stream()).findFirst();
  }

  @Override
  public Class<PersistentVolumeClaim> kind() {
    return PersistentVolumeClaim.class;
  }

  @Override
  public String asked(HasMetadata request) {
    return RequestAnnotations.asked(kind().cast(request));
  }

  @Override
  public Demand demand(HasMetadata request) {
    return Demand.of(
        adapters.stream()
            .flatMap(adapter -> adapter.needs(kind().cast(request)).stream())
            .distinct()
            .toList());
  }
}
