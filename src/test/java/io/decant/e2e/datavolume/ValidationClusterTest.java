package io.decant.e2e.datavolume;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.e2e.support.Dv;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code kubectl apply} says about a DataVolume that cannot work. */
@OnCluster
class ValidationClusterTest {
  private static final String BLANK = "source: {blank: {}}, ";
  private static final String SIZE = "resources: {requests: {storage: 1Gi}}";
  private static final String STORAGE = "storage: {" + SIZE + "}";

  private static final Map<String, String> ADVICE =
      Map.ofEntries(
          Map.entry("source: {blank: {}}", "set either storage or pvc"),
          Map.entry(STORAGE, "set exactly one of source, sourceRef"),
          Map.entry("source: {}, " + STORAGE, "set exactly one of"),
          Map.entry(
              "source: {blank: {}, http: {url: 'http://a.invalid/'}}, " + STORAGE,
              "set exactly one of http"),
          Map.entry("source: {http: {url: 'a.invalid/disk'}}, " + STORAGE, "http://"),
          Map.entry("source: {pvc: {namespace: a}}, " + STORAGE, "name: Required"),
          Map.entry(
              "source: {vddk: {url: 'https://a.invalid'}}, " + STORAGE, "vddk is not supported"),
          Map.entry(
              "source: {imageio: {url: 'https://a.invalid'}}, " + STORAGE,
              "imageio is not supported"),
          Map.entry(BLANK + "storage: {}", "this source has no size of its own"),
          Map.entry(BLANK + "storage: {resources: {requests: {storage: 1Ki}}}", "at least 1Mi"),
          Map.entry(BLANK + "contentType: archive, " + STORAGE, "remove contentType archive"),
          Map.entry(BLANK + "pvc: {" + SIZE + "}", "exactly one access mode"),
          Map.entry(
              BLANK + "storage: {accessModes: [Everything], " + SIZE + "}", "use ReadWriteOnce"));

  @Test
  void eachMistakeIsRefusedWithWhatToChange(Sandbox sandbox) {
    assertThat(ADVICE)
        .allSatisfy(
            (spec, advice) ->
                assertThatThrownBy(() -> Dv.create(sandbox, "wrong", spec))
                    .as(spec)
                    .hasMessageContaining(advice));
    assertThatThrownBy(() -> Dv.create(sandbox, "two words", BLANK + STORAGE))
        .hasMessageContaining("RFC 1123");
  }

  @Test
  void theSpecCannotChangeButTheSameManifestAppliesAgain(Sandbox sandbox, @TempDir Path folder)
      throws IOException {
    String spec = BLANK + Dv.storage("decant-local", "16Mi");
    String apply = "kubectl -n $1 apply -f volume.yaml 2>&1 || true";
    Files.writeString(
        folder.resolve("volume.yaml"),
        Dv.manifest("disk", spec + ", prealocation: true").replace("\n", "\r\n"));

    assertThat(Host.run(folder, apply, sandbox.namespace()))
        .contains("created", "Decant keeps spec.prealocation but does not act on it");
    new Dv(sandbox, "disk").awaitPhase("PendingPopulation");
    assertThat(Host.run(folder, apply, sandbox.namespace())).endsWith("unchanged");
    Files.writeString(
        folder.resolve("volume.yaml"), Dv.manifest("disk", spec.replace("16Mi", "32Mi")));
    assertThat(Host.run(folder, apply, sandbox.namespace())).contains("the spec cannot be changed");
  }
}
