package io.decant.kube.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.WatchEvent;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CacheTrimmerTest {
  private static final String METADATA =
      "'name': 'x', 'namespace': 'tenant', 'uid': 'u', 'resourceVersion': '7'";

  private final CacheTrimmer trimmer = new CacheTrimmer("decant");

  private <T extends HasMetadata> T cached(Class<T> kind, String metadata, String rest) {
    String event =
        "{'type': 'ADDED', 'object': {'apiVersion': '%s', 'kind': '%s', 'metadata': {%s, %s}, %s}}"
            .formatted(
                HasMetadata.getApiVersion(kind),
                HasMetadata.getKind(kind),
                metadata,
                METADATA,
                rest)
            .replace('\'', '"');
    var serialization = new LenientSerialization(trimmer);
    serialization.registerKubernetesResource(kind);
    return kind.cast(serialization.unmarshal(event, WatchEvent.class).getObject());
  }

  private static String many(int count, String item) {
    return IntStream.range(0, count)
        .mapToObj(n -> item.replace("#", Integer.toString(n)))
        .collect(Collectors.joining(","));
  }

  @Test
  void aClaimKeepsOnlyTheKeysThatDecantReads() {
    var claim =
        cached(
            PersistentVolumeClaim.class,
            "'annotations': {'example.test/big': '%s', 'decant.io/replace': 'true', 'k8s.io/CloneRequest': 'a/b', 'volume.kubernetes.io/selected-node': 'n'}, 'labels': {%s}"
                .formatted("x".repeat(250_000), many(5000, "'l#': ''")),
            "'spec': {'volumeName': 'v'}");

    assertThat(Meta.annotations(claim))
        .containsOnlyKeys(
            Annotations.REPLACE, Annotations.CLONE_REQUEST, Annotations.SELECTED_NODE);
    assertThat(Meta.labels(claim)).isEmpty();
    assertThat(CacheNotes.otherAnnotationBytes(claim)).isEqualTo(250_016);
    assertThat(Claims.volumeName(claim)).contains("v");
  }

  @Test
  void whateverATenantWritesLeavesASmallObjectWithItsIdentity() {
    String owned = "'annotations': {'decant.io/x': '%s'}".formatted("x".repeat(250_000));
    List<HasMetadata> objects =
        List.of(
            cached(PersistentVolumeClaim.class, owned, "'spec': {}"),
            cached(
                PersistentVolumeClaim.class,
                "'finalizers': [%s]".formatted(many(100_000, "'a/#'")),
                "'spec': {}"),
            cached(Pod.class, owned.replace("io/x", "io/seal"), "'spec': {}"),
            cached(
                DataSource.class,
                "'labels': {}",
                "'status': {'conditions': [%s]}".formatted(many(400_000, "{}"))),
            cached(
                DataVolume.class,
                "'labels': {}",
                "'spec': {%s}".formatted(many(100_000, "'k#': 1"))),
            cached(
                DataVolume.class,
                "'labels': {}",
                "'spec': {'deep': %s}".formatted("[".repeat(9000) + "]".repeat(9000))),
            cached(
                DataVolume.class,
                "'labels': {}",
                "'spec': {'storage': {'resources': {'limits': {'storage': '1e-99999999'}}}}"));

    assertThat(objects)
        .allSatisfy(
            object -> {
              assertThat(CacheNotes.unreadable(object)).isPresent();
              assertThat(
                      Meta.key(object)
                          + Meta.uid(object)
                          + object.getMetadata().getResourceVersion())
                  .isEqualTo("tenant/xu7");
              assertThat(Serialization.SERIALIZATION.asJson(object)).hasSizeLessThan(500);
            });
  }

  @Test
  void aLargePodIsStillKnownAsTheWriterOfItsClaims() {
    Pod pod =
        cached(
            Pod.class,
            "'labels': {'a': 'b'}",
            "'spec': {'nodeName': 'n', 'volumes': [%s, {'name': 'other', 'emptyDir': {}}], 'containers': [{'env': [%s], 'volumeMounts': [%s]}]}"
                .formatted(
                    many(256, "{'name': 'v#', 'persistentVolumeClaim': {'claimName': 'c#'}}"),
                    many(5000, "{'name': 'e#'}"),
                    many(255, "{'name': 'v#', 'mountPath': '/#'}")));

    assertThat(CacheNotes.unreadable(pod)).isEmpty();
    assertThat(Pods.claims(pod)).hasSize(256);
    assertThat(List.of(Pods.canWrite(pod, "c254"), Pods.canWrite(pod, "c255")))
        .containsExactly(true, false);
  }

  @Test
  void misspeltFieldsAndAnnotationsAreNamed() {
    var volume =
        cached(
            DataVolume.class,
            "'annotations': {'decant.io/replce': 'true', 'decant.io/replace': 'true'}",
            "'spec': {'source': {'http': {'url': 'u', 'secretref': 's'}}, 'checkpoints': []}");

    assertThat(Misspellings.of(volume))
        .contains(
            "Decant does not act on spec.source.http.secretref, the annotation decant.io/replce: check the spelling.");
  }

  @Test
  void aListIsSplitTheSameWhereverItsChunksEnd() {
    var random = new Random(3);
    for (int round = 0; round < 300; round++) {
      List<Map<String, Object>> items =
          Stream.generate(
                  () ->
                      Map.<String, Object>of(
                          awkward(random), List.of(Map.of("in", awkward(random)))))
              .limit(random.nextInt(5))
              .toList();
      String version = awkward(random);
      Function<List<?>, String> list =
          each ->
              Serialization.SERIALIZATION.asJson(
                  new TreeMap<>(
                      Map.of("items", each, "metadata", Map.of("resourceVersion", version))));
      var splitter =
          new ListTrimmer.Items(item -> ("[" + new String(item, UTF_8) + "]").getBytes(UTF_8));
      byte[] bytes = list.apply(items).getBytes(UTF_8);

      var out = new ByteArrayOutputStream();
      for (int at = 0; at < bytes.length; ) {
        int length = Math.min(bytes.length - at, random.nextInt(12));
        out.writeBytes(splitter.rewrite(List.of(ByteBuffer.wrap(bytes, at, length))).array());
        at += length;
      }

      assertThat(out.toString(UTF_8)).isEqualTo(list.apply(items.stream().map(List::of).toList()));
    }
  }

  private static String awkward(Random random) {
    return random
        .ints(random.nextInt(8), 0, 8)
        .mapToObj(n -> "{}[]\"\\é,".substring(n, n + 1))
        .collect(Collectors.joining());
  }
}
