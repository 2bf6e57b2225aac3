package io.decant.kube.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Key;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Backoff;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.logging.Level;
import org.junit.jupiter.api.Test;

class CacheViewsTest {
  @Test
  void aFreeVolumeWakesOnlyThoseWhoWaitForOne() {
    try (var timer = Executors.newSingleThreadScheduledExecutor()) {
      var queue = new WorkQueue(timer, new Backoff(Duration.ZERO, Duration.ZERO), _ -> Level.OFF);
      var views = new CacheViews(queue);
      views.of(_ -> Outcome.done(), new Key("ns", "waiting")).followFreeVolumes();
      views.of(_ -> Outcome.done(), new Key("ns", "other"));
      var volume = new PersistentVolumeBuilder().withNewMetadata().withName("a").endMetadata();

      views.onChange(volume.withNewSpec().withNewClaimRef().endClaimRef().endSpec().build());
      assertThat(queue.depth()).isZero();
      views.onChange(volume.withNewSpec().endSpec().build());
      assertThat(queue.depth()).isOne();
    }
  }
}
