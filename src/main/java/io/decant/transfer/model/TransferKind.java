package io.decant.transfer.model;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What a transfer is, by its source. */
public enum TransferKind {
  IMPORT("Import"),
  UPLOAD("Upload"),
  CLONE("Clone"),

  /** Only as it is shown. The claims through which it copies are clones. */
  MOVE("Move");

  private final String verb;

  TransferKind(String verb) {
    this.verb = verb;
  }

  /** What the phases of its DataVolume and the reasons of its events start with. */
  public String verb() {
    return verb;
  }

  /** As the status API and the metrics name it. */
  public String text() {
    return verb.toLowerCase(Locale.ROOT);
  }

  /** The finalizer of a claim that is being filled. */
  public String finalizer() {
    return this == CLONE ? "cdi.kubevirt.io/clonePopulator" : "decant.io/import";
  }

  public static Optional<String> finalizerOn(HasMetadata claim) {
    return Stream.of(values()).map(TransferKind::finalizer).filter(claim::hasFinalizer).findFirst();
  }

  /** With the target's UID, the name of the temporary claim whose volume the target takes over. */
  public String stagingPrefix() {
    return this == CLONE ? "tmp-pvc-" : "prime-";
  }
}
