package io.decant.local.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.AgentReply.PoolUsage;
import java.util.List;
import org.junit.jupiter.api.Test;

class PoolReportTest {
  @Test
  void onlyADriftOfFreeSpaceIsNotWorthAWrite() {
    PoolReport.NodePools noted = node(true, 5000, 100);

    assertThat(node(true, 4901, 100).isMuchAs(noted)).isTrue();
    assertThat(node(true, 4900, 100).isMuchAs(noted)).isFalse();
    assertThat(node(true, 5000, 101).isMuchAs(noted)).isFalse();
    assertThat(node(false, 5000, 100).isMuchAs(noted)).isFalse();
  }

  private static PoolReport.NodePools node(boolean available, long free, long promised) {
    return new PoolReport.NodePools(
        "node", available, List.of(new PoolUsage("default", 10_000, free, promised)), 0, List.of());
  }
}
