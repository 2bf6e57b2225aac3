package io.decant.transfer.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TimelineTest {
  private static Timeline after(String... phases) {
    Timeline timeline = Timeline.parse("");
    for (int second = 0; second < phases.length; second++) {
      timeline =
          Timeline.parse(timeline.entering(phases[second], Instant.ofEpochSecond(second)).text());
    }
    return timeline;
  }

  @Test
  void stayingInAPhaseChangesNothing() {
    assertThat(after("Pending", "Import", "Import", "Succeeded", "Succeeded").text())
        .isEqualTo("Pending=0,Import=1000,Succeeded=3000");
  }

  @Test
  void goingBackForgetsTheLaterPhases() {
    assertThat(after("Snapshot", "SnapshotClone", "PrepClaim", "SnapshotClone").text())
        .isEqualTo("Snapshot=0,SnapshotClone=1000");
  }

  @Test
  void aFailedTransferThatIsAskedForAgainStartsAnew() {
    assertThat(after("Import", "Failed", "Import").text()).isEqualTo("Import=2000");
  }

  @Test
  void whateverAUserWroteIsMendedByOneWrite() {
    Random random = new Random(9);
    List<String> pieces =
        List.of(
            "Import=5,", "Failed=7,", "Rebind", "=", ",", " ", "9".repeat(20), "<b>", "X=1,", "-");
    for (int round = 0; round < 2000; round++) {
      String text =
          random
              .ints(random.nextInt(80), 0, pieces.size())
              .mapToObj(pieces::get)
              .collect(Collectors.joining());
      Timeline once = Timeline.parse(Timeline.parse(text).entering("Rebind", Instant.now()).text());

      assertThat(once.marks().getLast().phase()).as(text).isEqualTo("Rebind");
      assertThat(once.entering("Rebind", Instant.EPOCH)).as(text).isEqualTo(once);
    }
  }
}
