package io.decant.cron;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.reconcile.Halt;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScheduleTest {
  /** A Tuesday. */
  private static final Instant LAST = Instant.parse("2030-01-01T10:30:00Z");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          30 10 * * *                   | 2030-01-02T10:30:00Z
          '  0  */12\t* * ? '           | 2030-01-01T12:00:00Z
          15 3/12 * * *                 | 2030-01-01T15:15:00Z
          0 0 15 * fri                  | 2030-01-04T00:00:00Z
          0 0 1 Mar *                   | 2030-03-01T00:00:00Z
          @Weekly                       | 2030-01-06T00:00:00Z
          @every 1h30m                  | 2030-01-01T12:00:00Z
          CRON_TZ=Asia/Tokyo 0 9 * * *  | 2030-01-02T00:00:00Z
          """)
  void theNextPollIsAsACronJobWouldHaveIt(String schedule, Instant next) {
    assertThat(Schedule.parse(schedule).after(LAST)).contains(next);
  }

  @ParameterizedTest
  @ValueSource(strings = {" ", "0 0 30 2 *"})
  void someNeverComeDue(String schedule) {
    assertThat(Schedule.parse(schedule).after(LAST)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "daily",
        "60 * * * *",
        "* * * * * *",
        "*/0 * * * *",
        "@every 1s",
        "@every 5m1h",
        "TZ=Nowhere 0 0 * * *"
      })
  void aWrongOneIsQuoted(String schedule) {
    assertThatThrownBy(() -> Schedule.parse(schedule))
        .isInstanceOf(Halt.class)
        .hasMessageContaining(schedule);
  }

  @Test
  void anyTextIsRefusedOrMovesForward() {
    var random = new Random(8);
    List<String> pieces = List.of("*", "*", "*", "1", "7", "12", "-", "/", ",", "MON");
    for (int round = 0; round < 2000; round++) {
      String text =
          Stream.generate(
                  () ->
                      random
                          .ints(random.nextInt(4) == 0 ? 3 : 1, 0, pieces.size())
                          .mapToObj(pieces::get)
                          .collect(Collectors.joining()))
              .limit(5)
              .collect(Collectors.joining(" "));
      try {
        Schedule.parse(text).after(LAST).ifPresent(next -> assertThat(next).as(text).isAfter(LAST));
      } catch (Halt refused) {
        assertThat(refused).hasMessageContaining(text);
      }
    }
  }
}
