package io.decant.agent.csi;

import io.decant.agent.csi.wire.Csi;
import io.decant.agent.csi.wire.NodeGrpc;
import io.grpc.Status;
import io.grpc.StatusException;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** CSI's node service. A device can be mounted many times, so no volume needs staging. */
final class NodeService extends NodeGrpc.NodeImplBase {
  private interface Call<T> {
    T run() throws IOException, StatusException;
  }

  private final String node;
  private final NodeVolumes volumes;
  private final Set<String> busyPaths = ConcurrentHashMap.newKeySet();

  NodeService(String node, NodeVolumes volumes) {
    this.node = node;
    this.volumes = volumes;
  }

  @Override
  public void nodeGetInfo(Csi.Empty request, StreamObserver<Csi.NodeInfo> reply) {
    CsiServer.answer(reply, Csi.NodeInfo.newBuilder().setNodeId(node).build());
  }

  @Override
  public void nodeGetCapabilities(Csi.Empty request, StreamObserver<Csi.NodeCapabilities> reply) {
    var stats =
        Csi.NodeCapabilities.Rpc.newBuilder().setType(Csi.NodeCapabilities.Type.GET_VOLUME_STATS);
    CsiServer.answer(
        reply,
        Csi.NodeCapabilities.newBuilder()
            .addCapabilities(Csi.NodeCapabilities.Capability.newBuilder().setRpc(stats))
            .build());
  }

  @Override
  public void nodePublishVolume(Csi.PublishRequest request, StreamObserver<Csi.Empty> reply) {
    serve(
        request.getVolumeId(),
        request.getTargetPath(),
        reply,
        () -> {
          if (!request.getVolumeCapability().hasBlock()
              && !request.getVolumeCapability().hasMount()) {
            throw Status.INVALID_ARGUMENT
                .withDescription("The request has no volume capability.")
                .asException();
          }
          volumes.publish(request);
          return Csi.Empty.getDefaultInstance();
        });
  }

  @Override
  public void nodeUnpublishVolume(Csi.PublishedVolume request, StreamObserver<Csi.Empty> reply) {
    serve(
        request.getVolumeId(),
        request.getPath(),
        reply,
        () -> {
          volumes.unpublish(Path.of(request.getPath()));
          return Csi.Empty.getDefaultInstance();
        });
  }

  @Override
  public void nodeGetVolumeStats(
      Csi.PublishedVolume request, StreamObserver<Csi.VolumeStats> reply) {
    serve(
        request.getVolumeId(),
        request.getPath(),
        reply,
        () -> volumes.stats(request.getVolumeId(), Path.of(request.getPath())));
  }

  /** The kubelet repeats a call that timed out, which may still be running. */
  private <T> void serve(String handle, String path, StreamObserver<T> reply, Call<T> call) {
    if (handle.isEmpty() || path.isEmpty()) {
      fail(reply, Status.INVALID_ARGUMENT, "The request needs a volume ID and a path.");
    } else if (!busyPaths.add(path)) {
      fail(reply, Status.ABORTED, "An earlier call for " + path + " is still running.");
    } else {
      try {
        CsiServer.answer(reply, runAndRelease(path, call));
      } catch (StatusException refusal) {
        reply.onError(refusal);
      } catch (IOException fault) {
        fail(reply, Status.INTERNAL, String.valueOf(fault.getMessage()));
      }
    }
  }

  private <T> T runAndRelease(String path, Call<T> call) throws IOException, StatusException {
    try {
      return call.run();
    } finally {
      busyPaths.remove(path);
    }
  }

  private static void fail(StreamObserver<?> reply, Status status, String message) {
    reply.onError(status.withDescription(message).asException());
  }
}
