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

  /** Brings the volume, which may be in use, up to its size. May be repeated. */
  default void grow(Path folder, VolumeSpec spec) throws IOException {}

  /** Makes the PersistentVolume's path lead to the volume. Repeated often, so quick if it does. */
  default void attach(Path folder, VolumeSpec spec) throws IOException {}

  default void detach(Path folder, VolumeSpec spec) throws IOException {}
}
