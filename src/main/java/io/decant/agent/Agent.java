package io.decant.agent;

import io.decant.agent.csi.CsiServer;
import io.decant.protocol.AgentWire;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The agent's process. */
public final class Agent {
  private Agent() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length != 1) {
      System.err.println(
          "usage: decant-agent FOLDER, which holds the files uid and controller-key");
      System.exit(2);
    }
    var devices = new LoopDevices(Path.of(VolumeSpec.DEVICES));
    var pools = new Pools(Path.of(VolumeSpec.POOLS), devices);
    Files.createDirectories(Path.of(VolumeSpec.POOLS, VolumeSpec.REFLINK_POOL));
    var store =
        new Store(
            pools, Map.of("directory", new DirectoryMedium(), "image", new ImageMedium(devices)));
    // Pods may be waiting for their volumes after a reboot, whether or not a controller runs.
    store.restore();
    // A manifest that predates the CSI driver names neither.
    String kubeletFolder = System.getenv("KUBELET_FOLDER");
    String node = System.getenv("NODE_NAME");
    if (kubeletFolder != null && node != null) {
      CsiServer.start(Path.of(kubeletFolder), node, new VolumeMounts(pools, devices));
    }
    new CommandServer(new InetSocketAddress(AgentWire.PORT), Path.of(arguments[0]), store).start();
  }
}
