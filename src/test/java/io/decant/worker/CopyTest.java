package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.support.Daemon;
import io.decant.worker.support.Lab;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Clones within one worker, and between two through a relay that can spoil the link. */
class CopyTest {
  static final String TREE =
      """
      mkdir -p tree/{a/b,empty,sealed}; cd tree
      seq 400000 >a/numbers; touch a/b/nothing; ln a/numbers hard; mkfifo pipe
      echo x >'sp ace'; echo x >é; echo x >$'\\xff\\n'; echo x >sealed/$(printf 'n%.0s' {1..200})é
      truncate -s 9M sparse; echo middle >>sparse; truncate -s 20M sparse
      ln -s ../canary disk.img; ln -s /nowhere dangling
      chmod 750 a; chmod 444 a/numbers; chmod 555 sealed; cd ..; echo canary >canary
      """;

  @TempDir Path folder;
  private Lab lab;
  private Volume source;
  private final ByteArrayOutputStream overheard = new ByteArrayOutputStream();

  /** What the relay does to the bytes that pass at an offset. False cuts the link. */
  private interface Meddler {
    boolean pass(byte[] bytes, int offset);
  }

  @BeforeEach
  void start() {
    lab = new Lab(folder);
    source = new Volume(lab.path("tree").toString(), false);
    lab.mount("link", "key", "ab".repeat(32) + "\n", "wrong", "cd".repeat(32), "peer", "127.0.0.1");
  }

  private Lab.Result copy(boolean twoPods, Target target) throws IOException {
    return twoPods
        ? send(target, "key", (_, _) -> true)
        : lab.run(new Job.Copy(source, target, false), target);
  }

  private Lab.Result send(Target target, String senderKey, Meddler meddler) throws IOException {
    int port = Daemon.freePort();
    var receive = new Job.Receive(target, port, lab.path("link/key").toString(), false);
    var received =
        CompletableFuture.supplyAsync(
            () -> lab.run(receive, target), task -> new Thread(task).start());
    if (!senderKey.equals("key")) {
      assertThat(send(port, senderKey).message()).contains("handshake failed");
    }
    try (var relay = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Await.until("the receiver", () -> received.isDone() || Daemon.listens("127.0.0.1", port));
      Thread.ofPlatform().daemon().start(() -> relay(relay, port, meddler));
      Report sent = send(relay.getLocalPort(), "key");
      assertThat(sent.state()).as("%s", sent).isEqualTo(received.join().report().state());
    }
    return received.join();
  }

  private Report send(int port, String key) {
    return lab.worker()
        .run(
            new Job.Send(
                source,
                lab.path("link/peer").toString(),
                port,
                lab.path("link/" + key).toString()));
  }

  private void relay(ServerSocket relay, int port, Meddler meddler) {
    overheard.reset();
    try (Socket sender = relay.accept();
        var receiver = new Socket(relay.getInetAddress(), port)) {
      Thread.ofPlatform()
          .daemon()
          .start(
              () -> {
                try (sender) {
                  receiver.getInputStream().transferTo(sender.getOutputStream());
                } catch (IOException cut) {
                  // The other direction ends too.
                }
              });
      var bytes = new byte[64 << 10];
      for (int count = sender.getInputStream().read(bytes);
          count > 0 && meddler.pass(bytes, overheard.size());
          count = sender.getInputStream().read(bytes)) {
        overheard.write(bytes, 0, count);
        receiver.getOutputStream().write(bytes, 0, count);
      }
    } catch (IOException cut) {
      // The two workers report it.
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aTreeKeepsItsModesTimesLinksAndHoles(boolean twoPods) throws IOException {
    lab.sh(TREE);
    Path copied = copy(twoPods, lab.volume()).succeeded().root();
    assertThat(lab.listing(copied))
        .isEqualTo(lab.listing(lab.path("tree")))
        .contains("./disk.img ../canary");
    assertThat(Long.parseLong(lab.sh("du -sk $1 | cut -f1", copied.toString()))).isLessThan(5000);
    assertThat(overheard.toString(StandardCharsets.ISO_8859_1))
        .doesNotContain("numbers", "399999", "canary");
    assertThat(lab.worker().run(new Job.MeasureVolume(source)).virtualSize())
        .isEqualTo(Report.UNKNOWN);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyADisksDataIsMoved(boolean twoPods) throws IOException {
    Path disk = lab.disk("tree/disk.img", 1);
    lab.sh("truncate -s 200000001 tree/disk.img; echo end >>tree/disk.img");
    Lab.Result result = copy(twoPods, lab.volume());
    result.holds(disk);
    assertThat(overheard.size()).isLessThan(7 * Lab.MIB);
    assertThat(lab.worker().run(new Job.MeasureVolume(source)).virtualSize())
        .isEqualTo(200_000_005);
    copy(twoPods, lab.volume(100 * Lab.MIB)).failed("TooSmall", "200000005", "104857600");
  }

  @Test
  void aSenderWithAnotherKeyIsTurnedAwayAndTheRightOneStillServed() throws IOException {
    Path disk = lab.disk("tree/disk.img", 1);
    send(lab.volume(), "wrong", (_, _) -> true).holds(disk);
  }

  @Test
  void aChangedByteFailsTheAttempt() throws IOException {
    lab.disk("tree/disk.img", 1);
    send(
            lab.volume(),
            "key",
            (bytes, offset) -> {
              bytes[0] ^= (byte) (offset > 100_000 ? 1 : 0);
              return true;
            })
        .willRetry("NetworkError");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCutCopyResumesUnlessItsSourceChanged(boolean changed) throws IOException {
    Path disk = lab.write("tree/disk.img", Lab.noise(1, 40 * Lab.MIB));
    Target target = lab.volume();
    send(target, "key", (_, offset) -> offset < 30 * Lab.MIB).willRetry("NetworkError");
    if (changed) {
      lab.write("tree/disk.img", Lab.noise(2, 40 * Lab.MIB));
    }
    copy(true, target).holds(disk);
    assertThat(overheard.size() > 40 * Lab.MIB).isEqualTo(changed);
  }
}
