package io.decant.cluster;

import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Records Kubernetes events. Repeating one costs nothing, and failing to record one stops nothing.
 */
@ApplicationScoped
public class Events {
  private static final Logger LOG = Logger.getLogger(Events.class.getName());
  private static final int REMEMBERED = 10_000;

  /** The API server forgets an event after an hour, so a lasting cause is said again. */
  private static final Duration REPEAT = Duration.ofMinutes(50);

  private final Writes writes;
  private final LinkedHashSet<String> recorded = new LinkedHashSet<>();

  @Inject
  Events(Writes writes) {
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
    if (!remember(name)) {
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

  private synchronized boolean remember(String name) {
    if (recorded.size() >= REMEMBERED) {
      recorded.removeFirst();
    }
    return recorded.add(name);
  }
}
