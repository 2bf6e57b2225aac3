package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.RequestAnnotations;
import io.decant.kube.ApiErrors;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;

/**
 * Edits what Decant has written on the claims and pods of one namespace, but not what they ask for.
 */
final class HostileTenant {
  /** What a user may set, and so changes the request or its result by right. */
  private static final Set<String> INPUTS =
      Set.of(
          Annotations.LAST_APPLIED,
          Annotations.SELECTED_NODE,
          Annotations.PROVISIONED_BY,
          Annotations.IMPORT,
          Annotations.LEGACY_IMPORT,
          Annotations.CONTENT_TYPE,
          Annotations.UPLOAD_TARGET,
          Annotations.PREALLOCATION_REQUESTED,
          Annotations.RETAIN_POD,
          Annotations.PAUSED,
          Annotations.RATE_LIMIT,
          Annotations.PLACEMENT_GROUP,
          Annotations.PRIORITY_CLASS);

  private static final List<String> ANNOTATIONS =
      Stream.concat(
              Stream.of(Annotations.class.getFields())
                  .filter(field -> field.getType() == String.class)
                  .map(HostileTenant::valueOf),
              Stream.of(
                  "decant.io/filledVolume", "decant.io/throughSnapshot", "decant.io/splitCopy"))
          .filter(key -> !INPUTS.contains(key) && !RequestAnnotations.includes(key))
          .sorted()
          .toList();

  private static final List<String> LABELS = List.of(Labels.OWNED_BY, Labels.COMPONENT, "app");

  private final Simulation simulation;
  private final String namespace;
  private final Fault fault;
  private final Random random;
  private final boolean editsRecord;
  private volatile boolean leftNoTrace;

  HostileTenant(Simulation simulation, String namespace, Fault fault, long seed) {
    this.simulation = simulation;
    this.namespace = namespace;
    this.fault = fault;
    this.random = new Random(seed);
    this.editsRecord = fault == Fault.TENANT_EDITS && (random.nextLong() & 1) == 0;
  }

  /** Whether Decant's memory of the transfer is destroyed too. */
  boolean editsRecord() {
    return editsRecord;
  }

  /** Whether the target was left with neither record nor finalizer, as a restored claim is. */
  boolean leftNoTrace() {
    return leftNoTrace;
  }

  void edit() {
    List<PersistentVolumeClaim> claims =
        simulation.admin.persistentVolumeClaims().inNamespace(namespace).list().getItems().stream()
            .filter(claim -> !Meta.name(claim).equals("golden"))
            .toList();
    leftNoTrace =
        claims.stream()
            .filter(claim -> Meta.name(claim).equals("target"))
            .filter(claim -> TransferKind.finalizerOn(claim).isEmpty())
            .anyMatch(claim -> editsRecord || !Meta.has(claim, Annotations.TRANSFER));
    String volume =
        claims.stream()
            .flatMap(claim -> Claims.volumeName(claim).stream())
            .findAny()
            .orElse("none");
    for (HasMetadata object :
        Stream.<HasMetadata>concat(
                claims.stream(),
                simulation.admin.pods().inNamespace(namespace).list().getItems().stream())
            .toList()) {
      var metadata =
          Map.of("annotations", edits(ANNOTATIONS, volume), "labels", edits(LABELS, volume));
      try {
        simulation
            .admin
            .resource(object)
            .patch(
                PatchContext.of(PatchType.JSON_MERGE),
                JsonMapper.shared().writeValueAsString(Map.of("metadata", metadata)));
      } catch (KubernetesClientException refusal) {
        if (!ApiErrors.isStale(refusal)) {
          throw refusal;
        }
      }
    }
  }

  /** Null removes a key. */
  private Map<String, String> edits(List<String> keys, String volume) {
    Map<String, String> edits = new HashMap<>();
    for (String key : keys) {
      boolean chosen =
          key.equals(Annotations.TRANSFER)
              ? editsRecord
              : fault != Fault.TENANT_EDITS || random.nextInt(5) == 0;
      boolean removed =
          fault == Fault.TENANT_EDITS ? random.nextBoolean() : fault == Fault.TENANT_REMOVES;
      if (chosen) {
        edits.put(key, removed ? null : forgery(key, volume));
      }
    }
    return edits;
  }

  /** The value that would do the most harm if it were believed. */
  private static String forgery(String key, String volume) {
    return switch (key) {
      case Annotations.STATE, Annotations.POD_PHASE, Annotations.CLONE_PHASE -> "Succeeded";
      case Annotations.LEGACY_IMPORT_STATUS -> "Success";
      case Annotations.POPULATED_FOR -> "target";
      case Annotations.PHASE -> "Rebind";
      case Annotations.SOURCE -> "claim decant/private";
      case Annotations.CLONE_TYPE -> "copy";
      case Annotations.TRANSFER -> "1;" + "0".repeat(64) + ";{\"state\":\"FORGED\"}";
      case "decant.io/filledVolume" -> volume;
      default -> "true";
    };
  }

  private static String valueOf(Field constant) {
    try {
      return (String) constant.get(null);
    } catch (IllegalAccessException impossible) {
      throw new LinkageError(constant.getName(), impossible);
    }
  }
}
