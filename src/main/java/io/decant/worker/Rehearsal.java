package io.decant.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.protocol.Wire;
import io.decant.worker.io.Background;
import io.decant.worker.io.Digest;
import io.decant.worker.os.Memory;
import io.decant.worker.status.RetryPolicy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/**
 * Runs each common job once on tiny data, while the image is built, so that the JVM can record what
 * a worker loads and links in its ahead-of-time cache.
 */
final class Rehearsal {
  private static final int CLUSTER = 64 << 10;

  private final Path directory;

  private Rehearsal(Path directory) {
    this.directory = directory;
  }

  /** The one argument is an empty directory. */
  public static void main(String[] arguments) throws IOException {
    var rehearsal = new Rehearsal(Path.of(arguments[0]));
    Volume disk = rehearsal.load(qcow2(), Job.Content.DISK);
    rehearsal.load(new byte[4 * Memory.MIB], Job.Content.DISK);
    rehearsal.load(tarGz(qcow2()), Job.Content.DISK);
    Volume tree = rehearsal.load(tarGz(qcow2()), Job.Content.ARCHIVE);
    for (Volume source : List.of(disk, tree)) {
      rehearsal.run(new Job.MeasureVolume(source));
      rehearsal.run(new Job.Copy(source, rehearsal.target(), false));
      rehearsal.send(source);
    }
    Files.createFile(Path.of(arguments[0], "finished"));
  }

  private Volume load(byte[] file, Job.Content content) throws IOException {
    try (var server = new ServerSocket(0, 1, InetAddress.ofLiteral("127.0.0.1"))) {
      Future<?> served = Background.threads("server", 1).submit(() -> serve(server, file));
      var source =
          new ImageSource(
              ImageSource.Kind.HTTP,
              "http://127.0.0.1:" + server.getLocalPort() + "/",
              null,
              List.of("A: b"),
              List.of(),
              List.of(),
              false,
              "sha256:" + Digest.of("sha256", file),
              null,
              null,
              ImageSource.Proxy.NONE);
      Target target = target();
      run(new Job.Import(source, content, target));
      Background.await(served);
      return target.volume();
    }
  }

  private static int serve(ServerSocket server, byte[] file) throws IOException {
    try (Socket client = server.accept()) {
      String head =
          "HTTP/1.1 206 OK\r\nConnection: close\r\nETag: \"1\"\r\nContent-Range: bytes 0-%d/%d\r\nContent-Length: %2$d\r\n\r\n"
              .formatted(file.length - 1, file.length);
      client.getOutputStream().write(head.getBytes(UTF_8));
      client.getOutputStream().write(file);
      return client.getInputStream().readAllBytes().length;
    }
  }

  private void send(Volume source) throws IOException {
    String key = Files.writeString(directory.resolve("key"), "0".repeat(63) + "1").toString();
    String peer = Files.writeString(directory.resolve("peer"), "127.0.0.1").toString();
    int port;
    try (var free = new ServerSocket(0)) {
      port = free.getLocalPort();
    }
    Job receive = new Job.Receive(target(), port, key, false);
    Future<?> received = Background.threads("receiver", 1).submit(() -> run(receive));
    run(new Job.Send(source, peer, port, key));
    Background.await(received);
  }

  private void run(Job job) {
    Report report = Main.runInPod(new Worker(directory, RetryPolicy.DEFAULT), Wire.encode(job));
    if (report.state() != Report.State.SUCCEEDED) {
      throw new IllegalStateException(report.message());
    }
  }

  private Target target() throws IOException {
    var volume = new Volume(Files.createTempDirectory(directory, "volume").toString(), false);
    return new Target(volume, "rehearsal", "rehearsal", false, 8L * Memory.MIB, 0.06, 0, false);
  }

  /** A header, both levels of tables, a plain cluster and a compressed one. */
  private static byte[] qcow2() {
    ByteBuffer image = ByteBuffer.allocate(5 * CLUSTER);
    image
        .putInt(0, 0x514649fb)
        .putInt(4, 2)
        .putInt(20, 16)
        .putLong(24, 2L * CLUSTER)
        .putInt(36, 1)
        .putLong(40, CLUSTER);
    image
        .putLong(CLUSTER, 2L * CLUSTER)
        .putLong(2 * CLUSTER, 3L * CLUSTER)
        .put(3 * CLUSTER, (byte) 1);
    image.putLong(2 * CLUSTER + Long.BYTES, 1L << 62 | 4L * CLUSTER);
    try (var deflater = new Deflater(1, true)) {
      deflater.setInput(image.slice(3 * CLUSTER, CLUSTER));
      deflater.finish();
      deflater.deflate(image.position(4 * CLUSTER));
    }
    return image.array();
  }

  private static byte[] tarGz(byte[] content) throws IOException {
    var bytes = new ByteArrayOutputStream();
    try (var tar = new TarArchiveOutputStream(new GZIPOutputStream(bytes))) {
      var entry = new TarArchiveEntry("disk/image");
      entry.setSize(content.length);
      tar.putArchiveEntry(entry);
      tar.write(content);
      tar.closeArchiveEntry();
    }
    return bytes.toByteArray();
  }
}
