package io.decant.web;

import io.decant.api.Annotations;
import io.decant.plan.Adapter;
import io.decant.plan.State;
import io.decant.plan.Transfers;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Transfers as their claims would record them. */
final class Samples {
  private Samples() {}

  static Transfers.Seen transfer(String key, State state, Map<String, String> annotations) {
    return new Transfers.Seen(
        new PersistentVolumeClaimBuilder()
            .withNewMetadata()
            .withNamespace(Key.parse(key).namespace())
            .withName(Key.parse(key).name())
            .addToAnnotations(Annotations.STATE, state.text())
            .addToAnnotations(annotations)
            .endMetadata()
            .withNewSpec()
            .endSpec()
            .build(),
        new Adapter.Ask(null, annotations.containsKey(Annotations.CLONE_TYPE), true, ""));
  }

  /** Spread evenly over the states and over seven namespaces. */
  static List<Transfers.Seen> many(int count) {
    return IntStream.range(0, count)
        .mapToObj(
            n ->
                transfer(
                    "team-%d/disk-%04d".formatted(n % 7, n),
                    List.of(State.values()).get(n % 5),
                    Map.of()))
        .toList();
  }
}
