package io.decant.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.cluster.ForgetfulWrites;
import io.decant.e2e.support.Await;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A seeded sample of what {@link Soak} runs in full. */
class CrashSystemTest {
  private static final int PER_FAULT = 6;

  @Test
  void workEndsAsIfNothingHadHappened() throws Exception {
    try (var ordeal = new Ordeal(Lab.shared(), List.of(Workflow.values()), List.of())) {
      List<Ordeal.Plan> all = ordeal.everyPlan();
      Collections.shuffle(all, new Random(7));
      List<Ordeal.Plan> sample =
          Stream.of(Fault.values())
              .flatMap(fault -> all.stream().filter(plan -> plan.fault() == fault).limit(PER_FAULT))
              .toList();

      assertThat(ordeal.run(sample, Await.PATIENCE)).isEmpty();
      assertThat(ordeal.struck()).isGreaterThan(sample.size() / 2);
    }
  }

  @Test
  void aPlantedDefectIsFound() throws Exception {
    try (var ordeal =
        new Ordeal(
            Lab.shared(), List.of(Workflow.IMPORT_IN_PLACE), List.of(ForgetfulWrites.class))) {
      List<Ordeal.Plan> crashes =
          ordeal.everyPlan().stream().filter(plan -> plan.fault() == Fault.CRASH).toList();

      assertThat(ordeal.run(crashes, Duration.ofSeconds(8)))
          .anySatisfy(
              finding ->
                  assertThat(finding).contains("state=Succeeded", "Pod scene/importer-target"));
    }
  }
}
