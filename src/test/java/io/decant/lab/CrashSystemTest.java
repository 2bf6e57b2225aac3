package io.decant.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.kube.write.ForgetfulWrites;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A seeded sample of what {@link Soak} runs in full. */
class CrashSystemTest {
  private static final int PER_FAULT = 5;

  @Test
  void workEndsAsIfNothingHadHappened() throws Exception {
    try (var campaign = new FaultCampaign(Lab.shared(), List.of(Workflow.values()), List.of())) {
      List<FaultCampaign.Plan> all = campaign.everyPlan();
      Collections.shuffle(all, new Random(7));
      List<FaultCampaign.Plan> sample =
          Stream.of(Fault.values())
              .flatMap(fault -> all.stream().filter(plan -> plan.fault() == fault).limit(PER_FAULT))
              .toList();

      assertThat(campaign.run(sample, Await.PATIENCE)).isEmpty();
      assertThat(campaign.struck()).isGreaterThan(sample.size() / 2);
    }
  }

  @Test
  void aPlantedDefectIsFound() throws Exception {
    try (var campaign =
        new FaultCampaign(
            Lab.shared(), List.of(Workflow.IMPORT_IN_PLACE), List.of(ForgetfulWrites.class))) {
      List<FaultCampaign.Plan> crashes =
          campaign.everyPlan().stream().filter(plan -> plan.fault() == Fault.CRASH).toList();

      assertThat(campaign.run(crashes, Duration.ofSeconds(8)))
          .anySatisfy(
              finding ->
                  assertThat(finding).contains("state=Succeeded", "Pod scenario/importer-target"));
    }
  }
}
