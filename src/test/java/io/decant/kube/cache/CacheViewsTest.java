package io.decant.kube.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Key;
import io.decant.api.Serialization;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Backoff;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.logging.Level;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class CacheViewsTest {
  @AutoClose
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

  private final WorkQueue queue =
      new WorkQueue(timer, new Backoff(Duration.ZERO, Duration.ZERO), _ -> Level.OFF);
  private final CacheViews views = new CacheViews(queue);

  private CacheView view(String name) {
    return views.of(_ -> Outcome.done(), new Key("ns", name));
  }

  @Test
  void aFreeVolumeWakesOnlyThoseWhoWaitForOne() {
    view("waiting").followFreeVolumes();
    view("other");
    var volume = new PersistentVolumeBuilder().withNewMetadata().withName("a").endMetadata();

    views.onChange(volume.withNewSpec().withNewClaimRef().endClaimRef().endSpec().build());
    assertThat(queue.depth()).isZero();
    views.onChange(volume.withNewSpec().endSpec().build());
    assertThat(queue.depth()).isOne();
  }

  @Test
  void onlyAPodThatCanWriteToASourceWakesItsClones() {
    var source = new Key("ns", "source");
    view("move").follow("PersistentVolumeClaim", source);
    view("clone").follow(CacheViews.SOURCE_CLAIM, source);

    views.onChange(mounting("source", true));
    assertThat(queue.depth()).isOne();
    views.onChange(mounting("source", false));
    assertThat(queue.depth()).isEqualTo(2);
  }

  private static Pod mounting(String claim, boolean readOnly) {
    return Serialization.SERIALIZATION.unmarshal(
        """
        metadata: {namespace: ns, name: pod}
        spec:
          volumes: [{name: data, persistentVolumeClaim: {claimName: %s, readOnly: %s}}]
          containers: [{volumeMounts: [{name: data}]}]
        """
            .formatted(claim, readOnly),
        Pod.class);
  }
}
