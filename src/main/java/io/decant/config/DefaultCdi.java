package io.decant.config;

import io.decant.api.Annotations;
import io.decant.api.BoundedJson;
import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.cache.CacheNotes;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * The CDI object that stands in until someone writes one. KubeVirt reads CDIConfig only beside
 * exactly one CDI object; otherwise it guesses the overhead, and resizes disks by that guess.
 */
@ApplicationScoped
public class DefaultCdi {
  private static final String NAME = "cdi";

  /** Lets the object for which this one was deleted be stored first. */
  private static final Duration VACANCY = Duration.ofSeconds(2);

  private final KubernetesClient client;
  private final Writes writes;
  private final LiveReader live;
  private volatile @Nullable Instant vacantSince;

  @Inject
  DefaultCdi(KubernetesClient client, Writes writes, LiveReader live) {
    this.client = client;
    this.writes = writes;
    this.live = live;
  }

  /** Whether it is Decant's, and nobody has changed its spec. */
  static boolean is(Cdi cdi) {
    return Meta.has(cdi, Annotations.DEFAULT_CDI)
        && Meta.is(cdi, Annotations.LAST_APPLIED, manifest(CacheNotes.wholeSpec(cdi)));
  }

  /** Frees its name for an object that is being created. Any replica may be asked to. */
  public void giveWay() {
    live.get(Cdi.class, Key.cluster(NAME))
        .filter(DefaultCdi::is)
        .ifPresent(
            cdi ->
                client
                    .resource(cdi)
                    .lockResourceVersion(cdi.getMetadata().getResourceVersion())
                    .delete());
  }

  /** Makes, renews or deletes it, so that it shows the settings of {@code config} or is gone. */
  Outcome keep(List<Cdi> all, CdiConfig config) {
    if (all.isEmpty()) {
      return create(spec(config));
    }
    vacantSince = null;
    for (Cdi cdi : all) {
      if (!is(cdi)) {
        continue;
      }
      if (all.size() > 1) {
        writes.delete(live.confirm(cdi));
      } else {
        JsonNode spec = spec(config);
        writes.patch(
            cdi,
            new Patch()
                .change(CacheNotes.wholeSpec(cdi), spec, "spec")
                .annotations(cdi, marks(spec)));
      }
    }
    return Outcome.done();
  }

  private Outcome create(JsonNode spec) {
    Instant since = Objects.requireNonNullElseGet(vacantSince, Instant::now);
    vacantSince = since;
    if (since.plus(VACANCY).isAfter(Instant.now())) {
      return Reason.SCHEDULED.outcome("There is no CDI object.", VACANCY);
    }
    var cdi = new Cdi();
    cdi.setMetadata(new ObjectMetaBuilder().withName(NAME).withLabels(Labels.COMMON).build());
    cdi.setSpec(Serialization.SERIALIZATION.convertValue(spec, Cdi.Spec.class));
    // Fields that the type does not know follow with the next pass.
    cdi.getMetadata()
        .setAnnotations(
            marks(Serialization.SERIALIZATION.convertValue(cdi.getSpec(), JsonNode.class)));
    writes.create(cdi);
    vacantSince = null;
    return Outcome.done();
  }

  private static JsonNode spec(CdiConfig config) {
    ObjectNode spec =
        JsonNodeFactory.instance.objectNode().set("config", CacheNotes.wholeSpec(config));
    ArrayNode gates = spec.withArray("/config/featureGates");
    if (gates.valueStream().noneMatch(gate -> gate.asString().equals(CdiSettings.FIRST_CONSUMER))) {
      gates.add(CdiSettings.FIRST_CONSUMER);
    }
    return spec;
  }

  /** Marked as applied, it is replaced by a manifest that is applied over it, and not merged. */
  private static Map<String, String> marks(JsonNode spec) {
    return Map.of(Annotations.DEFAULT_CDI, "true", Annotations.LAST_APPLIED, manifest(spec));
  }

  private static String manifest(JsonNode spec) {
    ObjectNode manifest = JsonNodeFactory.instance.objectNode();
    manifest
        .put("apiVersion", HasMetadata.getApiVersion(Cdi.class))
        .put("kind", HasMetadata.getKind(Cdi.class));
    manifest
        .putObject("metadata")
        .put("name", NAME)
        .putObject("annotations")
        .put(Annotations.DEFAULT_CDI, "true");
    return BoundedJson.JSON
        .writer()
        .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
        .writeValueAsString(manifest.set("spec", spec));
  }
}
