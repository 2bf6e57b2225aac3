package io.decant.move.objecttransfer;

import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.ObjectTransfer;
import io.decant.kube.write.LiveReader;
import io.decant.reconcile.Reason;
import io.decant.security.grant.RequestValidator;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Refuses an ObjectTransfer that cannot work, with the phrases that other programs look for. */
@ApplicationScoped
public class ObjectTransferValidator implements RequestValidator<ObjectTransfer> {
  private final LiveReader live;

  @Inject
  ObjectTransferValidator(LiveReader live) {
    this.live = live;
  }

  @Override
  public Class<ObjectTransfer> kind() {
    return ObjectTransfer.class;
  }

  @Override
  public void validate(ObjectTransfer transfer, @Nullable ObjectTransfer before) {
    requireWellFormed(transfer);
    requireFreeTarget(transfer);
  }

  static void requireWellFormed(ObjectTransfer transfer) {
    ObjectTransfer.Target target = transfer.getSpec().target();
    if (Meta.text(target.namespace()).isEmpty() && Meta.text(target.name()).isEmpty()) {
      throw Reason.INVALID_REQUEST.halt("Target namespace and/or target name must be supplied.");
    }
    String kind = transfer.getSpec().source().kind().strip();
    if (!transfer.ofDataVolume() && !kind.equalsIgnoreCase("PersistentVolumeClaim")) {
      throw Reason.INVALID_REQUEST.halt(
          "Unsupported kind \"" + kind + "\": use PersistentVolumeClaim or DataVolume.");
    }
    if (transfer.source().namespace().isEmpty() || transfer.source().name().isEmpty()) {
      throw Reason.INVALID_REQUEST.halt("The source needs a namespace and a name.");
    }
  }

  void requireFreeTarget(ObjectTransfer transfer) {
    if (live.get(PersistentVolumeClaim.class, transfer.target()).isPresent()
        || (transfer.ofDataVolume() && live.get(DataVolume.class, transfer.target()).isPresent())) {
      throw Reason.ERR_RESOURCE_EXISTS.halt("The target " + transfer.target() + " already exists.");
    }
  }

  static void requireAnnotations(ObjectTransfer transfer, HasMetadata liveSource) {
    Map<String, String> required =
        Objects.requireNonNullElse(transfer.getSpec().source().requiredAnnotations(), Map.of());
    if (!Meta.annotations(liveSource).entrySet().containsAll(required.entrySet())) {
      throw Reason.CLAIM_NOT_READY.halt("The source lacks one of the requiredAnnotations.");
    }
  }
}
