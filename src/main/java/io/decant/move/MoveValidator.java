package io.decant.move;

import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.StorageClasses;
import io.decant.api.VolumeMove;
import io.decant.kube.Topology;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.LiveReader;
import io.decant.protocol.CsiDriver;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.runtime.Settings;
import io.decant.security.grant.RequestValidator;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Refuses a VolumeMove that cannot work. */
@ApplicationScoped
public class MoveValidator implements RequestValidator<VolumeMove> {
  private final Caches caches;
  private final UnfinishedMoves moves;
  private final Settings settings;
  private final LiveReader live;

  @Inject
  MoveValidator(Caches caches, UnfinishedMoves moves, Settings settings, LiveReader live) {
    this.caches = caches;
    this.moves = moves;
    this.settings = settings;
    this.live = live;
  }

  @Override
  public Class<VolumeMove> kind() {
    return VolumeMove.class;
  }

  @Override
  public void validate(VolumeMove move, @Nullable VolumeMove before) {
    PersistentVolumeClaim claim =
        live.get(PersistentVolumeClaim.class, move.claim())
            .orElseThrow(() -> refusal("There is no claim " + move.claim() + "."));
    if (Temporaries.looksTemporary(claim)
        || settings.isNodeCopy(move.claim())
        || settings.isMoveClaim(move.claim())) {
      throw refusal("The claim " + move.claim() + " is one of Decant's own.");
    }
    Optional<VolumeMove> other =
        moves.firstOf(move.claim()).filter(first -> !Meta.name(first).equals(Meta.name(move)));
    if (other.isPresent()) {
      throw refusal(
          "VolumeMove "
              + Meta.name(other.get())
              + " is moving the claim: wait for it, or delete it.");
    }
    String className =
        move.className().orElse(Objects.requireNonNullElse(Claims.className(claim), ""));
    StorageClass storageClass =
        caches
            .classes()
            .get(className)
            .orElseThrow(
                () ->
                    refusal(
                        "There is no storage class \""
                            + className
                            + "\": name another in storageClassName."));
    if (!StorageClasses.provisions(storageClass)) {
      throw refusal(
          "The storage class "
              + className
              + " makes no volumes: name another in storageClassName.");
    }
    if (storageClass.getProvisioner().equals(CsiDriver.NAME)
        && claim.getSpec().getAccessModes().stream().anyMatch(mode -> mode.endsWith("Many"))) {
      throw refusal(
          "The claim is shared between nodes, which a volume of class "
              + className
              + " cannot be.");
    }
    move.node().ifPresent(name -> requireUsable(name, storageClass));
  }

  private void requireUsable(String name, StorageClass storageClass) {
    Node node =
        caches.nodes().get(name).orElseThrow(() -> refusal("There is no node " + name + "."));
    if (!Topology.of(storageClass).test(node)) {
      throw refusal(
          "Node "
              + name
              + " is outside the allowedTopologies of class "
              + Meta.name(storageClass)
              + ".");
    }
  }

  private static Halt refusal(String message) {
    return Reason.INVALID_REQUEST.halt(message);
  }
}
