package io.decant.local.volume;

import io.decant.api.Claims;
import io.decant.api.Sizes;
import io.decant.kube.write.EventRecorder;
import io.decant.kube.write.Patch;
import io.decant.kube.write.Writes;
import io.decant.local.plugin.Plugins;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.LocalVolume;
import io.decant.provision.VolumePlugin;
import io.decant.reconcile.Outcome;
import io.decant.reconcile.Reason;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;

/** Grows a volume to its claim's request: the storage, then the volume, then the claim's status. */
@ApplicationScoped
public class VolumeExpander {
  private final Plugins plugins;
  private final Writes writes;
  private final EventRecorder events;

  @Inject
  VolumeExpander(Plugins plugins, Writes writes, EventRecorder events) {
    this.plugins = plugins;
    this.writes = writes;
    this.events = events;
  }

  Outcome follow(PersistentVolume volume, PersistentVolumeClaim claim) {
    LocalVolume storage = LocalVolume.of(volume);
    long bytes = storage.spec().bytes();
    if (Claims.requestedBytes(claim) > bytes) {
      VolumePlugin plugin = plugins.of(storage);
      VolumeSpec wanted = storage.spec().withBytes(Claims.requestedBytes(claim));
      bytes = Sizes.storage(plugin.template(wanted, Claims.block(claim)).getCapacity());
      Outcome outcome = plugin.expand(new LocalVolume(storage.node(), wanted.withBytes(bytes)));
      if (outcome instanceof Outcome.Explained trouble) {
        if (!trouble.is(Reason.NODE_IS_WORKING)) {
          events.warning(claim, "VolumeResizeFailed", trouble.message());
        }
        return trouble;
      }
      writes.patch(volume, new Patch().set(Sizes.quantity(bytes), "spec", "capacity", "storage"));
    }
    if (Claims.capacityBytes(claim) < bytes) {
      writes.patchStatus(
          claim, new Patch().set(Sizes.quantity(bytes), "status", "capacity", "storage"));
      events.normal(
          claim, "VolumeResizeSuccessful", "The volume now has " + Sizes.human(bytes) + ".");
    }
    return Outcome.done();
  }
}
