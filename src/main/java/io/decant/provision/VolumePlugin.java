package io.decant.provision;

import io.decant.protocol.VolumeSpec;
import io.decant.reconcile.Outcome;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;

/**
 * One kind of storage. Any bean of this type can be named by a StorageClass's {@code plugin}.
 *
 * <p>Every operation may be repeated, after a crash too, and must return promptly: one that is
 * under way answers {@link Outcome.Waiting} with a time to ask again.
 */
public interface VolumePlugin {
  /** The reason to wait with when a volume does not fit, so that another node is tried. */
  String NO_ROOM = "InsufficientCapacity";

  String name();

  /**
   * The volume's source, mount options and capacity, which may be more than was asked for.
   *
   * @throws Halt if the plugin cannot make such a volume
   */
  PersistentVolumeSpec template(VolumeSpec wanted, boolean block);

  /** Makes empty storage, which stays unmountable until it is published. */
  Outcome provision(LocalVolume volume);

  /** The same, with the content of a volume or snapshot on that node. */
  Outcome clone(LocalVolume volume, LocalVolume source);

  /** Makes the storage mountable, now that its PersistentVolume exists. */
  Outcome publish(LocalVolume volume);

  /** Grows the storage to the volume's size. */
  Outcome expand(LocalVolume volume);

  Outcome delete(LocalVolume volume);
}
