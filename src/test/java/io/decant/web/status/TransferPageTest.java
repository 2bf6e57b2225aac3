package io.decant.web.status;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.status.TransferLister;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TransferPageTest {
  private static TransferPage page(List<TransferLister.Item> transfers, String... parameters) {
    Map<String, List<String>> given = new HashMap<>();
    for (int i = 0; i < parameters.length; i += 2) {
      given.put(parameters[i], List.of(parameters[i + 1]));
    }
    return TransferPage.of(
        transfers.stream(),
        new Query(given, TransferPage.PARAMETERS),
        null,
        Instant.ofEpochSecond(10));
  }

  @Test
  void pagesSkipNothingWhileTransfersGo() {
    List<TransferLister.Item> remaining = new ArrayList<>(Samples.many(1000));
    List<String> names = new ArrayList<>();
    for (String after = ""; after != null; ) {
      TransferPage page = page(remaining, "limit", "50", "order", "urgency", "after", after);
      page.items().forEach(item -> names.add(item.name()));
      remaining.removeIf(seen -> seen.key().name().equals(names.getLast()));
      after = page.next();
    }

    assertThat(names).hasSize(1000).doesNotHaveDuplicates();
  }

  @Test
  void filtersTakeAnySpellingAndTheCountsIgnoreTheState() {
    TransferPage page =
        page(Samples.many(70), "search", " TEAM-3/ ", "state", "failed\n", "kind", "Import");

    assertThat(page.total()).isEqualTo(2);
    assertThat(page.items())
        .extracting(TransferDetail::name)
        .containsExactly("disk-0003", "disk-0038");
    assertThat(page.states().values()).containsExactly(2L, 2L, 2L, 2L, 2L);
  }

  @Test
  void aRunningTransferHasItsPhasesAndTimeLeft() {
    var running =
        Samples.transfer(
            "a/b",
            TransferState.RUNNING,
            Map.of(
                Annotations.TIMELINE,
                "Pending=1000,Import=3500",
                Annotations.BYTES_DONE,
                "250",
                Annotations.BYTES_TOTAL,
                "1000",
                Annotations.BYTES_PER_SECOND,
                "100"));
    TransferDetail detail = page(List.of(running)).items().getFirst();

    assertThat(detail.percent()).isEqualTo(25);
    assertThat(detail.secondsLeft()).isEqualTo(8);
    assertThat(detail.phases())
        .extracting(TransferDetail.PhaseTime::seconds)
        .containsExactly(2.5, 6.5);
  }
}
