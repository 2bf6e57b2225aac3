package io.decant.agent.csi;

import io.decant.agent.csi.wire.Csi;
import io.grpc.StatusException;
import java.io.IOException;
import java.nio.file.Path;

/** The node's volumes, as the kubelet uses them. Every call may be repeated, after a crash too. */
public interface NodeVolumes {
  void publish(Csi.PublishRequest request) throws IOException, StatusException;

  void unpublish(Path target) throws IOException;

  Csi.VolumeStats stats(String handle, Path target) throws IOException, StatusException;
}
