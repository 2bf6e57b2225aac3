package io.decant.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Sizes;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class QuantitiesTest {
  @Test
  void aSizeReadsAsItsManifestWroteIt() {
    assertThat(Stream.of("10Gi", "1536Mi", "500M", "1G", "64Ki", "2Ti", "4097", "0"))
        .allSatisfy(
            text -> assertThat(Quantities.text(Sizes.bytes(new Quantity(text)))).isEqualTo(text));
    assertThat(Quantities.text(1138166334)).isEqualTo("1085.45Mi");
  }

  @Test
  void aSizeThatIsPastedIsEnoughAndHardlyMore() {
    new Random(5)
        .longs(2000, 0, 1L << 44)
        .forEach(
            bytes ->
                assertThat(Sizes.bytes(new Quantity(Quantities.text(bytes))))
                    .isBetween(bytes, bytes + 11_000));
  }
}
