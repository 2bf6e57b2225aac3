package io.decant.web;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.Strategy;
import io.decant.api.VolumeSnapshot;
import io.decant.cluster.Caches;
import io.decant.cluster.View;
import io.decant.plan.DryRun;
import io.decant.plan.Origin;
import io.decant.plan.Plan;
import io.decant.plan.Sources;
import io.decant.plan.State;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.UriInfo;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Says what a clone would do. The caller must be able to list claims at both of its ends. */
@Path("dry-run")
@ApplicationScoped
public class DryRunResource {
  static final List<String> PARAMETERS =
      List.of(
          "source",
          "sourceKind",
          "namespace",
          "storageClass",
          "size",
          "volumeMode",
          "node",
          "inPlace",
          "cloneInUse");

  /**
   * The planner's answer.
   *
   * @param state Ready, or the state that the clone would be in at first: Waiting, Error or Failed
   * @param strategy null if there is no plan in sight
   */
  public record Forecast(
      Target target,
      String state,
      @Nullable String reason,
      @Nullable String message,
      @Nullable String strategy,
      @Nullable String strategyReason,
      List<String> phases,
      List<DryRun.Rejection> ruledOut) {}

  /** The claim that was assumed, with what the question left out taken from the source. */
  public record Target(
      String namespace, String storageClass, long bytes, String volumeMode, boolean inPlace) {}

  private final Callers callers;
  private final Caches caches;
  private final Sources sources;
  private final DryRun dryRun;

  @Inject
  public DryRunResource(Callers callers, Caches caches, Sources sources, DryRun dryRun) {
    this.callers = callers;
    this.caches = caches;
    this.sources = sources;
    this.dryRun = dryRun;
  }

  @GET
  @Produces(MediaType.APPLICATION_JSON)
  public Forecast ask(
      @HeaderParam(HttpHeaders.AUTHORIZATION) @Nullable String authorization,
      @Context UriInfo uri) {
    Predicate<String> visible = callers.visibleNamespaces(authorization);
    Query query = new Query(uri.getQueryParameters(), PARAMETERS);
    var origin =
        new Origin.Stored(
            query
                .choice("sourceKind", List.of("claim", "snapshot"))
                .equals(Optional.of("snapshot")),
            query
                .key("source")
                .orElseThrow(
                    () ->
                        Problem.badRequest(
                            "The parameter source is required, as in images/fedora.")));
    String namespace = query.objectName("namespace").orElse(origin.key().namespace());
    Callers.require(visible, origin.key().namespace());
    Callers.require(visible, namespace);

    HasMetadata source =
        sources
            .find(origin, View.UNTRACKED)
            .orElseThrow(
                () ->
                    Problem.of(
                        Response.Status.NOT_FOUND,
                        "The source, " + origin.describe() + ", does not exist."));
    Target target = target(query, namespace, source);
    PersistentVolumeClaim claim = claim(query, target, source);
    DryRun.Answer answer = dryRun.of(claim, target.inPlace(), origin);
    Optional<Outcome.Explained> halt = Optional.ofNullable(answer.halt());
    Optional<Plan> plan = Optional.ofNullable(answer.plan());
    Optional<Strategy> strategy = plan.flatMap(Plan::strategy);
    Optional<String> fallback = plan.flatMap(Plan::fallback).map(Plan.Fallback::message);
    return new Forecast(
        target,
        halt.map(outcome -> State.after(outcome).text()).orElse("Ready"),
        halt.map(Outcome.Explained::reason).orElse(null),
        halt.map(Outcome.Explained::message).orElse(null),
        strategy.map(Strategy::text).orElse(null),
        strategy
            .map(
                chosen -> TransferDetail.strategyReason(claim, chosen, origin.describe(), fallback))
            .orElse(null),
        plan.map(Plan::steps).orElse(List.of()).stream().map(step -> step.stage().text()).toList(),
        answer.ruledOut());
  }

  private Target target(Query query, String namespace, HasMetadata source) {
    Optional<PersistentVolumeClaim> model =
        source instanceof VolumeSnapshot snapshot
            ? sources.takenFrom(snapshot)
            : Optional.of((PersistentVolumeClaim) source);
    String className =
        query
            .objectName("storageClass")
            .or(() -> model.map(Claims::className).flatMap(Meta::text))
            .orElseThrow(
                () ->
                    Problem.badRequest(
                        "The source suggests no storage class: give the parameter storageClass."));
    long bytes =
        query
            .parse(
                "size",
                "a size such as 10Gi",
                text -> Optional.of(Sizes.bytes(new Quantity(text))).filter(size -> size > 0))
            .orElseGet(
                () ->
                    source instanceof VolumeSnapshot snapshot
                        ? snapshot.restoreBytes()
                        : Claims.requestedBytes(model.orElseThrow()));
    String mode =
        query
            .choice("volumeMode", List.of(Claims.FILESYSTEM, Claims.BLOCK))
            .orElse(model.filter(Claims::block).isPresent() ? Claims.BLOCK : Claims.FILESYSTEM);
    // A DataVolume is filled in place where the provisioner would not wait for a populator.
    boolean inPlace =
        query.flag("inPlace")
            || caches
                .classes()
                .get(className)
                .filter(found -> !caches.honoursPopulators(found))
                .isPresent();
    return new Target(namespace, className, bytes, mode, inPlace);
  }

  private static PersistentVolumeClaim claim(Query query, Target target, HasMetadata source) {
    Map<String, String> annotations = new HashMap<>();
    Meta.annotation(source, Annotations.CONTENT_TYPE)
        .ifPresent(type -> annotations.put(Annotations.CONTENT_TYPE, type));
    query.objectName("node").ifPresent(node -> annotations.put(Annotations.SELECTED_NODE, node));
    annotations.put(Annotations.CLONE_IN_USE, Boolean.toString(query.flag("cloneInUse")));
    return new PersistentVolumeClaimBuilder()
        .withNewMetadata()
        .withNamespace(target.namespace())
        .withName("dry-run")
        .withAnnotations(annotations)
        .endMetadata()
        .withNewSpec()
        .withStorageClassName(target.storageClass())
        .withVolumeMode(target.volumeMode())
        .withNewResources()
        .addToRequests("storage", Sizes.quantity(target.bytes()))
        .endResources()
        .endSpec()
        .build();
  }
}
