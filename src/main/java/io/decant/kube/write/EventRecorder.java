package io.decant.kube.write;

import io.decant.api.Meta;
import io.decant.runtime.Digests;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Records Kubernetes events. Repeating one costs nothing, and failing to record one stops nothing.
 */
@ApplicationScoped
public class EventRecorder {
  private static final Logger LOG = Logger.getLogger(EventRecorder.class.getName());
  private static final int REMEMBERED = 10_000;

  /** The API server forgets an event after an hour, so a lasting cause is said again. */
  private static final Duration REPEAT = Duration.ofMinutes(50);

  /** A cause whose wording keeps changing is told this often in a period, for each object. */
  private static final int MOST_PER_REASON = 10;

  private final Writes writes;

  /** The names of the events recorded, by object, reason and period. */
  private final LinkedHashMap<String, Set<String>> recorded = new LinkedHashMap<>();

  @Inject
  EventRecorder(Writes writes) {
    this.writes = writes;
  }

  public void normal(HasMetadata about, String reason, String message) {
    record(about, "Normal", reason, message);
  }

  public void warning(HasMetadata about, String reason, String message) {
    record(about, "Warning", reason, message);
  }

  private void record(HasMetadata about, String type, String reason, String message) {
    Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    long period = Duration.between(Meta.created(about), now).dividedBy(REPEAT);
    String name = "decant." + Digests.of(Meta.uid(about), reason, message, period);
    if (!remember(Meta.uid(about) + reason + period, name)) {
      return;
    }
    LOG.info(() -> about.getKind() + " " + Meta.key(about) + ": " + reason + ": " + message);
    Event event =
        new EventBuilder()
            .withNewMetadata()
            .withName(name)
            .withNamespace(Meta.text(Meta.namespace(about)).orElse("default"))
            .endMetadata()
            .withNewInvolvedObject()
            .withApiVersion(about.getApiVersion())
            .withKind(about.getKind())
            .withNamespace(about.getMetadata().getNamespace())
            .withName(Meta.name(about))
            .withUid(Meta.uid(about))
            .endInvolvedObject()
            .withType(type)
            .withReason(reason)
            .withMessage(message)
            .withCount(1)
            .withFirstTimestamp(now.toString())
            .withLastTimestamp(now.toString())
            .withNewSource("decant", null)
            .build();
    try {
      writes.create(event);
    } catch (KubernetesClientException refusal) {
      LOG.log(Level.FINE, "An event was not recorded", refusal);
    }
  }

  private synchronized boolean remember(String topic, String name) {
    Set<String> names = recorded.computeIfAbsent(topic, _ -> new HashSet<>(2));
    if (recorded.size() > REMEMBERED) {
      recorded.pollFirstEntry();
    }
    return names.size() < MOST_PER_REASON && names.add(name);
  }
}
