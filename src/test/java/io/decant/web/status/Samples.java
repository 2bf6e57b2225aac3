package io.decant.web.status;

import io.decant.api.Key;
import io.decant.transfer.model.TransferKind;
import io.decant.transfer.model.TransferState;
import io.decant.transfer.request.RequestAdapter;
import io.decant.transfer.status.TransferLister;
import io.decant.transfer.status.UnsignedStatus;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Transfers as their claims would record them. */
final class Samples {
  private Samples() {}

  static TransferLister.Item transfer(
      String key, TransferState state, Map<String, String> annotations) {
    var claim =
        new PersistentVolumeClaimBuilder()
            .withNewMetadata()
            .withAnnotations(annotations)
            .endMetadata()
            .build();
    var request =
        new RequestAdapter.Summary(
            null, TransferKind.IMPORT, true, "", RequestAdapter.Completion.BY_MARKS);
    return new TransferLister.Item(
        Key.parse(key), null, UnsignedStatus.read(claim, request, state));
  }

  /** Spread evenly over the states and over seven namespaces. */
  static List<TransferLister.Item> many(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            n ->
                transfer(
                    "team-%d/disk-%04d".formatted(n % 7, n),
                    List.of(TransferState.values()).get(n % 5),
                    Map.of()))
        .toList();
  }
}
