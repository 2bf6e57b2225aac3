package io.decant.kube.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PatchTest {
  @Test
  void aChangeHoldsOnlyWhatDiffersAndRemovesWhatWent() {
    Patch patch =
        new Patch()
            .change(
                Map.of("same", 1, "gone", 2, "inner", Map.of("old", 1, "kept", 1)),
                Map.of("same", 1, "inner", Map.of("kept", 1)),
                "status");
    assertThat(patch.tree().toString())
        .isEqualTo("{\"status\":{\"gone\":null,\"inner\":{\"old\":null}}}");
  }

  @Test
  void whatAlreadyHoldsIsNoPatch() {
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .addToAnnotations("a", "1")
            .addToFinalizers("f")
            .endMetadata()
            .build();
    Map<String, String> wanted = new HashMap<>(Map.of("a", "1"));
    wanted.put("absent", null);
    Patch patch = new Patch().annotations(pod, wanted).withFinalizer(pod, "f");
    assertThat(patch.withoutFinalizer(pod, "other").change(1, 1, "status").isEmpty()).isTrue();
  }
}
