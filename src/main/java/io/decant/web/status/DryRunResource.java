package io.decant.web.status;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.api.Strategy;
import io.decant.api.VolumeSnapshot;
import io.decant.datavolume.ClaimSizes;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.LiveReader;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Remedies;
import io.decant.transfer.model.Source;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.plan.CloneSources;
import io.decant.transfer.plan.DryRun;
import io.decant.transfer.plan.Plan;
import io.decant.web.Problem;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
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
          "diskSize",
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
  private final CloneSources sources;
  private final DryRun dryRun;
  private final ClaimSizes sizes;
  private final LiveReader live;

  @Inject
  public DryRunResource(
      Callers callers,
      Caches caches,
      CloneSources sources,
      DryRun dryRun,
      ClaimSizes sizes,
      LiveReader live) {
    this.sizes = sizes;
    this.live = live;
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
        new Source.Stored(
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
    requirePlace(query, namespace);

    HasMetadata source =
        sources
            .find(origin, CacheView.UNTRACKED)
            .orElseThrow(
                () ->
                    Problem.of(
                        Response.Status.NOT_FOUND,
                        "The source, "
                            + origin.describe()
                            + ", does not exist. A real clone would wait for it."));
    Target target = target(query, namespace, source);
    PersistentVolumeClaim claim = claim(query, target, source);
    DryRun.Answer answer = dryRun.of(claim, target.inPlace(), origin);
    Optional<Outcome.Explained> halt = Optional.ofNullable(answer.halt());
    Optional<Plan> plan = Optional.ofNullable(answer.plan());
    Optional<Strategy> strategy = plan.flatMap(Plan::strategy);

    return new Forecast(
        target,
        halt.map(outcome -> TransferState.after(outcome).text()).orElse("Ready"),
        halt.map(Outcome.Explained::reason).orElse(null),
        halt.map(Remedies::appendTo).orElse(null),
        strategy.map(Strategy::text).orElse(null),
        plan.flatMap(Plan::choice)
            .map(choice -> choice.explain(origin.snapshot(), target.storageClass()))
            .orElse(null),
        plan.map(Plan::steps).orElse(List.of()).stream().map(step -> step.phase().text()).toList(),
        answer.ruledOut());
  }

  private void requirePlace(Query query, String namespace) {
    if (live.get(Namespace.class, Key.cluster(namespace)).isEmpty()) {
      throw Problem.badRequest("There is no namespace " + namespace + ".");
    }
    Optional<String> unknown =
        query.objectName("node").filter(node -> caches.nodes().get(node).isEmpty());
    if (unknown.isPresent()) {
      throw Problem.badRequest("There is no node " + unknown.get() + ".");
    }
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
    String mode =
        query
            .choice("volumeMode", List.of(Claims.FILESYSTEM, Claims.BLOCK))
            .orElse(model.filter(Claims::block).isPresent() ? Claims.BLOCK : Claims.FILESYSTEM);
    if (query.text("size").isPresent() && query.text("diskSize").isPresent()) {
      throw Problem.badRequest("Give either the parameter size or diskSize.");
    }
    long bytes =
        query
            .bytes("size")
            .or(
                () ->
                    query
                        .bytes("diskSize")
                        .map(disk -> sizes.claimBytes(disk, className, !mode.equals(Claims.BLOCK))))
            .orElseGet(
                () ->
                    source instanceof VolumeSnapshot snapshot
                        ? snapshot.restoreBytes()
                        : Claims.requestedBytes(model.orElseThrow()));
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

  private PersistentVolumeClaim claim(Query query, Target target, HasMetadata source) {
    Map<String, String> annotations = new HashMap<>();
    Meta.annotation(source, Annotations.CONTENT_TYPE)
        .ifPresent(type -> annotations.put(Annotations.CONTENT_TYPE, type));
    query.objectName("node").ifPresent(node -> annotations.put(Annotations.SELECTED_NODE, node));
    annotations.put(Annotations.CLONE_IN_USE, Boolean.toString(query.flag("cloneInUse")));
    if (source instanceof PersistentVolumeClaim original
        && query
            .bytes("diskSize")
            .filter(disk -> sizes.shedsOverhead(original, target.bytes(), disk))
            .isPresent()) {
      annotations.put(Annotations.PERMISSIVE_CLONE, "true");
    }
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
