package io.decant.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SizesTest {
  @Test
  void overheadFollowsUpstreamsFormula() {
    assertThat(Sizes.required(1L << 30, 0.06)).isEqualTo(1138166334L);
    assertThat(Sizes.required(1, 0)).isEqualTo(Sizes.MIB);
  }

  @Test
  void anAbsurdQuantityCannotOverflow() {
    assertThat(Sizes.required(Sizes.bytes(new Quantity("1e30")), 0.99)).isPositive();
  }

  @Test
  void aQuantityThatWouldTakeMinutesToReadIsRefused() {
    for (String text : List.of("1e-99999999", "1E+999", "1".repeat(100_000))) {
      assertThatThrownBy(() -> Sizes.bytes(new Quantity(text)))
          .hasMessageContaining("out of range");
    }
  }

  @Test
  void sizesReadAsPeopleWriteThem() {
    assertThat(LongStream.of(0, 1023, 1536, 8L << 30).mapToObj(Sizes::human))
        .containsExactly("0 B", "1023 B", "1.5 KiB", "8.0 GiB");
  }
}
