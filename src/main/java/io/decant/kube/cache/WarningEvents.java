package io.decant.kube.cache;

import io.decant.api.Meta;
import io.decant.runtime.Starting;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** What other components have warned of: often the only word on why a pod or claim is stuck. */
@ApplicationScoped
public class WarningEvents {
  private final Function<String, List<Event>> byObject;

  @Inject
  WarningEvents(KubernetesClient client, Watches watches) {
    byObject =
        watches
            .of(client.v1().events().inAnyNamespace().withField("type", "Warning"))
            .index(event -> Meta.text(event.getInvolvedObject().getUid()).stream().toList());
  }

  /** Observing makes the container create this bean, and so its watch, in time. */
  void register(@Observes Starting event) {}

  /** The message of the latest warning about the object that has one of these reasons. */
  public Optional<String> latest(HasMetadata about, String... reasons) {
    return byObject.apply(Meta.uid(about)).stream()
        .filter(
            event ->
                event.getMessage() != null && Arrays.asList(reasons).contains(event.getReason()))
        .max(
            Comparator.comparing(event -> Objects.requireNonNullElse(event.getLastTimestamp(), "")))
        .map(Event::getMessage);
  }
}
