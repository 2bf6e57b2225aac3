package io.decant.agent;

import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Path;

/**
 * The node's half of a plugin: what lies in a volume's folder. {@link Store} makes and removes the
 * folder, counts its size and recovers from crashes.
 */
interface Medium {
  /** Fills a new, empty folder, durably. */
  void create(Path folder, VolumeSpec spec) throws IOException;

  /** Fills a new, empty folder from a volume that is no larger, durably. */
  void copy(Path sourceFolder, VolumeSpec source, Path folder, VolumeSpec spec) throws IOException;

  /**
   * Fills a new, empty folder with the state that a volume has at one instant, though it is being
   * written. False if that cannot be done here.
   */
  default boolean copyAtomically(Path sourceFolder, VolumeSpec source, Path folder)
      throws IOException {
    return false;
  }

  /** Makes what {@link #copyAtomically} gave a volume of this size, as {@link #copy} would. */
  default void finishCopy(Path sourceFolder, Path folder, VolumeSpec spec) throws IOException {}

  /**
   * Text that differs once the volume was written to. A copy is kept only if its source has the
   * same fingerprint before and after it. The pool's clock ticks between the first one and the
   * copy, so change times may serve.
   */
  default String fingerprint(Path folder, VolumeSpec spec) throws IOException {
    return "";
  }

  /** A fingerprint that mounting and reading the volume do not change. */
  default String contentFingerprint(Path folder, VolumeSpec spec) throws IOException {
    return fingerprint(folder, spec);
  }

  /** Brings the volume, which may be in use, up to its size. May be repeated. */
  default void grow(Path folder, VolumeSpec spec) throws IOException {}

  /** Makes the PersistentVolume's path lead to the volume. Repeated often, so quick if it does. */
  default void attach(Path folder, VolumeSpec spec) throws IOException {}

  /**
   * Called before each {@link #create}, {@link #copy} and {@link #grow}. Unless {@code sparse},
   * those take the volume's whole size from the pool, if the medium can.
   */
  default void setSparse(Path folder, boolean sparse) throws IOException {}

  /**
   * Takes the space that an attached volume lacks, and keeps it from being given back. Repeated
   * often, so quick once it is done.
   *
   * @param overcommitted whether the pool has promised more than its capacity
   */
  default void reserve(Path folder, VolumeSpec spec, boolean overcommitted) throws IOException {}

  default void detach(Path folder, VolumeSpec spec) throws IOException {}
}
