package io.decant.worker.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.protocol.Job;
import io.decant.protocol.Target;
import io.decant.protocol.UploadWire;
import io.decant.protocol.Volume;
import io.decant.protocol.Wire;
import io.decant.worker.Worker;
import io.decant.worker.status.Progress;
import java.io.BufferedReader;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Runs the jobs that have another end, and returns how the worker that writes the target ended. */
public final class TransferRunner {
  private static final String PASSWORD = "p".repeat(UploadWire.PASSWORD_BYTES);

  private final WorkerFixture fixture;

  public TransferRunner(WorkerFixture fixture) {
    this.fixture = fixture;
  }

  /** Imports 30 MiB of a longer file, and leaves the work unfinished. */
  public void cutImport(byte[] file, Target target) throws IOException {
    try (var server =
        new ImageServer().answer(exchange -> exchange.fileUpTo(file, 30 * WorkerFixture.MIB))) {
      fixture.load(ImageSourceBuilder.http(server.url("/")), target).willRetry("NetworkError");
    }
  }

  public WorkerFixture.Result copy(boolean twoPods, Volume source, Target target)
      throws IOException {
    return copy(twoPods, source, target, new Progress());
  }

  /** {@code reading} is the progress of the worker that reads the source. */
  public WorkerFixture.Result copy(boolean twoPods, Volume source, Target target, Progress reading)
      throws IOException {
    var reader = new Worker(fixture.path(""), WorkerFixture.HASTY, reading);
    if (!twoPods) {
      return new WorkerFixture.Result(
          reader.run(new Job.Copy(source, target, false)), Path.of(target.volume().path()));
    }
    String link = fixture.mount("link", "key", "ab".repeat(32), "peer", "127.0.0.1");
    int port = Daemon.freePort();
    var received = listen(new Job.Receive(target, port, link + "/key", false), target, port);
    if (!received.isDone()) {
      reader.run(new Job.Send(source, link + "/peer", port, link + "/key"));
    }
    return received.join();
  }

  /**
   * Plays the upload proxy. The worker must end, with the verdict that it gave its client. Before
   * that, it must hang up on each of the {@code wrongPasswords}.
   */
  public WorkerFixture.Result upload(byte[] file, Target target, String... wrongPasswords)
      throws IOException {
    int port = Daemon.freePort();
    TestAuthority authority = TestAuthority.create(fixture, "upload-" + port, "127.0.0.1");
    String keys = authority.directory();
    fixture.sh("cd $1; cat server.{key,pem} >identity.pem; printf $2 >password", keys, PASSWORD);
    var ended =
        listen(new Job.Upload(Job.Content.DISK, null, target, port, keys, false), target, port);
    if (ended.isDone()) {
      return ended.join();
    }
    for (String password : wrongPasswords) {
      try (Socket socket = trusting(authority).getSocketFactory().createSocket("127.0.0.1", port)) {
        socket.getOutputStream().write((password + "\0".repeat(2 * Long.BYTES)).getBytes(UTF_8));
        assertThat(answerOn(socket)).as("the answer to a wrong password").isEqualTo(-1);
      }
    }
    String verdict;
    try (Socket socket = trusting(authority).getSocketFactory().createSocket("127.0.0.1", port)) {
      var out = new DataOutputStream(socket.getOutputStream());
      out.writeBytes(PASSWORD);
      out.writeLong(file.length);
      out.writeLong(file.length);
      assertThat(socket.getInputStream().read()).isEqualTo(UploadWire.READY);
      out.writeInt(file.length);
      out.write(file);
      out.writeInt(0);
      verdict =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
    WorkerFixture.Result result = ended.orTimeout(30, TimeUnit.SECONDS).join();
    assertThat(Wire.report(verdict).orElseThrow().reason()).isEqualTo(result.report().reason());
    return result;
  }

  private static int answerOn(Socket socket) {
    try {
      return socket.getInputStream().read();
    } catch (IOException hungUp) {
      return -1;
    }
  }

  private CompletableFuture<WorkerFixture.Result> listen(Job job, Target target, int port) {
    var ended =
        CompletableFuture.supplyAsync(
            () -> fixture.run(job, target), task -> Thread.ofPlatform().daemon().start(task));
    Await.until("the worker", () -> ended.isDone() || Daemon.listens("127.0.0.1", port));
    return ended;
  }

  private static SSLContext trusting(TestAuthority authority) throws IOException {
    try (var pem = Files.newInputStream(Path.of(authority.trusted(), "ca.pem"))) {
      KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
      roots.load(null, null);
      roots.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(roots);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IOException(e);
    }
  }
}
