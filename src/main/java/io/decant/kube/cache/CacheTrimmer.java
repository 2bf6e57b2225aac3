package io.decant.kube.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Annotations;
import io.decant.api.BoundedJson;
import io.decant.api.Cdi;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Sizes;
import io.decant.api.VolumeCloneSource;
import io.decant.api.VolumeImportSource;
import io.decant.api.VolumeMove;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeUploadSource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Cuts an object that tenants can write down to what Decant reads, before it is bound to a Java
 * type. If that is still too large, only its identity is kept. So memory for each is bounded.
 */
public final class CacheTrimmer {
  static final List<Class<? extends HasMetadata>> KINDS =
      List.of(
          Pod.class,
          PersistentVolumeClaim.class,
          io.fabric8.kubernetes.api.model.Event.class,
          Node.class,
          DataVolume.class,
          DataSource.class,
          DataImportCron.class,
          VolumeCloneSource.class,
          VolumeImportSource.class,
          VolumeMove.class,
          VolumeUploadSource.class,
          VolumeSnapshot.class);

  private static final Set<String> KIND_NAMES =
      KINDS.stream().map(HasMetadata::getKind).collect(Collectors.toUnmodifiableSet());
  private static final long WHILE_READ = 2 << 20;
  private static final long LARGEST = 64 << 10;

  /** Room for a pod with several hundred claims. */
  private static final long LARGEST_OTHER_POD = 256 << 10;

  private static final int LONGEST_EVENT_MESSAGE = 1024;

  /** The labels and annotations that Decant reads. */
  private static final Predicate<String> READ =
      Pattern.compile(
              "(?!decant[.]io/trustedCertificates$)([^/]*[.])?(decant|kubevirt|forklift[.]konveyor|Kubervirt|multus-cni|cni[.]cncf|istio|linkerd)[.]io(/.*)?"
                  + "|k8s[.]io/Clone.*|(volume|pv)[.][a-z.]*kubernetes[.]io/.*|app[.]kubernetes[.]io/name")
          .asMatchPredicate();

  private static final List<String> IDENTITY =
      List.of(
          "namespace", "name", "uid", "resourceVersion", "creationTimestamp", "deletionTimestamp");

  private final String ownNamespace;

  public CacheTrimmer(String ownNamespace) {
    this.ownNamespace = ownNamespace;
  }

  String watchEvent(String json) {
    ObjectNode event = BoundedJson.JSON.createObjectNode();
    try (JsonParser in = BoundedJson.JSON.createParser(json)) {
      in.nextToken();
      for (String field = in.nextName(); field != null; field = in.nextName()) {
        in.nextToken();
        var reader = new BoundedJson(in, WHILE_READ);
        JsonNode value = reader.read();
        if (value instanceof ObjectNode object) {
          String kind = object.path("kind").asString("");
          if (!KIND_NAMES.contains(kind)) {
            return json;
          }
          trim(kind, object, reader.isWhole());
        }
        event.set(field, value);
      }
    }
    return event.toString();
  }

  byte[] listItem(String kind, byte[] json) {
    try (JsonParser in = BoundedJson.JSON.createParser(json)) {
      in.nextToken();
      var reader = new BoundedJson(in, WHILE_READ);
      ObjectNode object = (ObjectNode) reader.read();
      trim(kind, object, reader.isWhole());
      return BoundedJson.JSON.writeValueAsBytes(object);
    }
  }

  private void trim(String kind, ObjectNode object, boolean whole) {
    ObjectNode metadata = object.withObjectProperty("metadata");
    if (kind.equals("Node")) {
      retain(object.path("status"), "conditions", "addresses", "allocatable");
      return;
    }
    boolean own = metadata.path("namespace").asString("").equals(ownNamespace);
    long largest = LARGEST;
    if (kind.equals("Event")) {
      trimEvent(object);
    } else if (kind.equals("Pod") && !own && !metadata.path("annotations").has(Annotations.SEAL)) {
      trimOtherPod(object);
      largest = LARGEST_OTHER_POD;
    } else {
      dropOtherKeys(metadata.path("labels"));
      long dropped = dropOtherKeys(metadata.path("annotations"));
      if (dropped > 0) {
        metadata.put(CacheNotes.OTHER_ANNOTATION_BYTES, dropped);
      }
      if (kind.equals("Pod")) {
        trimPodSpec(object.path("spec"));
      }
    }
    if (!whole || (!own && BoundedJson.weight(object) > largest)) {
      // A DataVolume's status is Decant's own, and shows whether the user has been told.
      boolean keepsStatus =
          kind.equals("DataVolume") && BoundedJson.weight(object.path("status")) < LARGEST;
      retain(object, "apiVersion", "kind", "metadata", keepsStatus ? "status" : "kind");
      metadata
          .retain(IDENTITY)
          .put(
              CacheNotes.UNREADABLE,
              "the fields, labels and annotations that it reads take more than "
                  + Sizes.human(largest)
                  + ": shorten them");
    }
  }

  /** Returns their size, as Kubernetes counts it against its limit. */
  private static long dropOtherKeys(JsonNode entries) {
    long bytes = 0;
    for (var each = entries.properties().iterator(); each.hasNext(); ) {
      var entry = each.next();
      if (!READ.test(entry.getKey())) {
        bytes += entry.getKey().length() + entry.getValue().asString("").getBytes(UTF_8).length;
        each.remove();
      }
    }
    return bytes;
  }

  private static void trimPodSpec(JsonNode spec) {
    retain(
        spec,
        "nodeName",
        "nodeSelector",
        "serviceAccountName",
        "restartPolicy",
        "volumes",
        "containers",
        "initContainers");
    containers(spec)
        .forEach(container -> retain(container, "name", "image", "volumeMounts", "volumeDevices"));
  }

  /** Of someone else's pod: who runs it, where, and how it mounts claims. */
  private static void trimOtherPod(ObjectNode pod) {
    ObjectNode metadata = pod.withObjectProperty("metadata");
    // A worker whose seal its tenant has removed is still known by its owner.
    Optional<JsonNode> owner =
        metadata
            .path("ownerReferences")
            .valueStream()
            .filter(
                each ->
                    each.path("controller").asBoolean(false)
                        && each.path("apiVersion").asString("").matches("v1|" + Cdi.GROUP + "/.*"))
            .findAny();
    metadata.retain(IDENTITY);
    owner.ifPresent(reference -> metadata.putArray("ownerReferences").add(reference));
    retain(pod.path("status"), "phase");
    JsonNode spec = pod.path("spec");
    trimPodSpec(spec);
    pod.withObjectProperty("spec").remove("nodeSelector");
    retainItems(
        spec.path("volumes"),
        volume -> volume.has("persistentVolumeClaim") || volume.has("ephemeral"));
    spec.path("volumes").forEach(volume -> retain(volume.path("ephemeral")));
    Set<JsonNode> claims =
        spec.path("volumes")
            .valueStream()
            .map(volume -> volume.path("name"))
            .collect(Collectors.toSet());
    containers(spec)
        .forEach(
            container -> {
              retain(container, "volumeMounts", "volumeDevices");
              for (JsonNode mounts : container) {
                retainItems(mounts, mount -> claims.contains(mount.path("name")));
                mounts.forEach(mount -> retain(mount, "name", "readOnly"));
              }
            });
  }

  private static void trimEvent(ObjectNode event) {
    event.retain(
        "apiVersion", "kind", "metadata", "involvedObject", "reason", "message", "lastTimestamp");
    event.withObjectProperty("metadata").retain(IDENTITY);
    event
        .path("message")
        .stringValueOpt()
        .ifPresent(
            text ->
                event.put(
                    "message", text.substring(0, Math.min(LONGEST_EVENT_MESSAGE, text.length()))));
  }

  private static Stream<JsonNode> containers(JsonNode spec) {
    return Stream.concat(
        spec.path("containers").valueStream(), spec.path("initContainers").valueStream());
  }

  private static void retain(JsonNode node, String... fields) {
    if (node instanceof ObjectNode object) {
      object.retain(fields);
    }
  }

  private static void retainItems(JsonNode node, Predicate<JsonNode> wanted) {
    if (node instanceof ArrayNode items) {
      items.removeIf(wanted.negate());
    }
  }
}
