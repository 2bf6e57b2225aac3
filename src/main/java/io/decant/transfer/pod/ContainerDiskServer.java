package io.decant.transfer.pod;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.Volume;
import io.fabric8.kubernetes.api.model.VolumeBuilder;
import io.fabric8.kubernetes.api.model.VolumeMountBuilder;
import java.util.List;

/**
 * Serves a container disk to the worker beside it. Such an image holds no programs, so a static
 * BusyBox is copied in to run there.
 */
final class ContainerDiskServer {
  static final String CONTAINER = "disk";

  private static final String VOLUME = "server";
  private static final String BUSYBOX = "/server/busybox";

  /**
   * Layers cannot be told apart here, so of several disks the newest is served. An image without a
   * disk gets no link, and so answers 404.
   */
  private static final String SERVE =
      """
      b=/server/busybox; disk=/server/www/disk; $b mkdir -p /server/www
      large() { [ "$($b stat -Lc %s "$1")" -gt 131072 ]; }
      for file in /disk/*; do
        [ -f "$file" ] && [ ! -L "$file" ] || continue
        if [ ! -e $disk ] || { large "$file" && { [ "$file" -nt $disk ] || ! large $disk; }; }; then $b ln -sf "$file" $disk; fi
      done
      $b env | $b grep KUBEVIRT_IO_ >/server/www/environment
      trap exit TERM
      $b httpd -f -p 127.0.0.1:8100 -h /server/www -c /dev/null & wait
      """;

  private ContainerDiskServer() {}

  static Volume volume() {
    return new VolumeBuilder().withName(VOLUME).withNewEmptyDir().endEmptyDir().build();
  }

  /** With {@code refresh} the node asks the registry even if it has an image of that name. */
  static List<Container> containers(String image, boolean refresh) {
    return List.of(
        container("install", "/bin/busybox", "cp", "/bin/busybox", BUSYBOX).build(),
        container(CONTAINER, BUSYBOX, "sh", "-c", SERVE)
            .withImage(image)
            .withImagePullPolicy(refresh ? "Always" : null)
            .withRestartPolicy("Always")
            .build());
  }

  private static ContainerBuilder container(String name, String... command) {
    return new ContainerBuilder()
        .withName(name)
        .withCommand(command)
        .addToVolumeMounts(
            new VolumeMountBuilder().withName(VOLUME).withMountPath("/server").build());
  }
}
