package io.decant.protocol;

/** What the controller and the agent both know of Decant's CSI driver. */
public final class CsiDriver {
  public static final String NAME = "local.csi.decant.io";

  /** The one plugin whose volumes it serves: only an image has a size and a single state. */
  public static final String PLUGIN = "image";

  private CsiDriver() {}

  public static String volumeHandle(VolumeSpec volume) {
    return volume.pool() + "/" + volume.name();
  }
}
