package io.decant.agent.csi;

import io.decant.agent.csi.wire.Csi;
import io.decant.agent.csi.wire.IdentityGrpc;
import io.decant.agent.csi.wire.KubeletPlugin;
import io.decant.agent.csi.wire.RegistrationGrpc;
import io.decant.protocol.CsiDriver;
import io.grpc.Server;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.nio.NioIoHandler;
import io.grpc.netty.shaded.io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** Serves the driver on one socket, by whose appearance the kubelet also learns of it. */
public final class CsiServer {
  private CsiServer() {}

  public static Server start(Path kubeletFolder, String node, NodeVolumes volumes)
      throws IOException {
    Path socket =
        Files.createDirectories(kubeletFolder.resolve("plugins_registry"))
            .resolve(CsiDriver.NAME + ".sock");
    Files.deleteIfExists(socket);
    // The native transport would unpack a library, and the agent's root is read-only.
    var events = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
    return NettyServerBuilder.forAddress(UnixDomainSocketAddress.of(socket))
        .channelType(NioServerDomainSocketChannel.class)
        .bossEventLoopGroup(events)
        .workerEventLoopGroup(events)
        .withChildOption(ChannelOption.SO_KEEPALIVE, null)
        .addService(new Registration())
        .addService(new Identity())
        .addService(new NodeService(node, volumes))
        .build()
        .start();
  }

  static <T> void answer(StreamObserver<T> reply, T value) {
    reply.onNext(value);
    reply.onCompleted();
  }

  private static final class Registration extends RegistrationGrpc.RegistrationImplBase {
    @Override
    public void getInfo(KubeletPlugin.Nothing request, StreamObserver<KubeletPlugin.Info> reply) {
      answer(
          reply,
          KubeletPlugin.Info.newBuilder()
              .setType("CSIPlugin")
              .setName(CsiDriver.NAME)
              .addSupportedVersions("1.0.0")
              .build());
    }

    @Override
    public void notifyRegistrationStatus(
        KubeletPlugin.Result result, StreamObserver<KubeletPlugin.Nothing> reply) {
      if (!result.getPluginRegistered()) {
        System.err.println("The kubelet did not register the driver: " + result.getError());
      }
      answer(reply, KubeletPlugin.Nothing.getDefaultInstance());
    }
  }

  /** It names no capability, because the controller, and no sidecar, makes the volumes. */
  private static final class Identity extends IdentityGrpc.IdentityImplBase {
    @Override
    public void getPluginInfo(Csi.Empty request, StreamObserver<Csi.PluginInfo> reply) {
      answer(
          reply, Csi.PluginInfo.newBuilder().setName(CsiDriver.NAME).setVendorVersion("1").build());
    }

    @Override
    public void getPluginCapabilities(Csi.Empty request, StreamObserver<Csi.Empty> reply) {
      answer(reply, request);
    }

    @Override
    public void probe(Csi.Empty request, StreamObserver<Csi.Empty> reply) {
      answer(reply, request);
    }
  }
}
