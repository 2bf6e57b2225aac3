package io.decant.runtime;

import io.decant.api.Claims;
import io.decant.api.Key;
import java.time.Duration;
import java.util.Optional;

/**
 * The controller's settings, as docs/reference/configuration.md describes them.
 *
 * @param workerImage empty for the controller's own image
 * @param cloneFallbackAfter empty to never give up on a CSI clone or snapshot
 */
public record Settings(
    String namespace,
    String podName,
    int reconcileThreads,
    Duration resyncPeriod,
    Optional<String> workerImage,
    String workerPullPolicy,
    int workerVerbosity,
    Optional<Duration> cloneFallbackAfter,
    long importSizeCap,
    Limits limits) {

  /**
   * How many transfers may run at once.
   *
   * @param patience how long other namespaces may hold every place under a limit
   */
  public record Limits(int perNode, int perSource, int perNamespace, Duration patience) {}

  /** Whether the name is that of a claim in which Decant keeps a source's copy for one node. */
  public boolean isNodeCopy(Key claim) {
    return claim.namespace().equals(namespace) && claim.name().startsWith(Claims.NODE_COPY_PREFIX);
  }

  /** Whether the name is that of a claim through which a VolumeMove copies. */
  public boolean isMoveClaim(Key claim) {
    return claim.namespace().equals(namespace) && claim.name().startsWith(Claims.MOVE_PREFIX);
  }

  public static Settings read(SettingsReader reader) {
    return new Settings(
        reader.text("decant.namespace").orElse("decant"),
        reader.text("decant.pod.name").orElse("decant-controller"),
        reader.integer("decant.reconcile.threads", 8, 1, 256),
        reader.duration("decant.resync.period").orElse(Duration.ofMinutes(10)),
        reader.parse(
            "decant.worker.image",
            "an image reference",
            value -> Optional.of(value).filter(image -> image.matches("\\w[\\w./:@-]*"))),
        reader
            .choice("decant.worker.pull.policy", "Always", "IfNotPresent", "Never")
            .orElse("IfNotPresent"),
        reader.integer("decant.worker.verbosity", 1, 1, 3),
        reader.duration("decant.clone.fallback.after"),
        reader.bytes("decant.import.size.cap").orElse(100L << 30),
        new Limits(
            reader.integer("decant.transfers.per.node", 10, 1, 10_000),
            reader.integer("decant.transfers.per.source", 10, 1, 10_000),
            reader.integer("decant.transfers.per.namespace", 50, 1, 10_000),
            reader.duration("decant.transfers.turn.within").orElse(Duration.ofMinutes(1))));
  }
}
