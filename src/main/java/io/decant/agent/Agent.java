package io.decant.agent;

import io.decant.protocol.AgentWire;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.net.InetSocketAddress;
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
    var store =
        new Store(
            new Pools(Path.of(VolumeSpec.POOLS)),
            Map.of("directory", new DirectoryMedium(), "image", new ImageMedium(devices)));
    // Pods may be waiting for their volumes after a reboot, whether or not a controller runs.
    store.restore();
    new CommandServer(new InetSocketAddress(AgentWire.PORT), Path.of(arguments[0]), store).start();
  }
}
