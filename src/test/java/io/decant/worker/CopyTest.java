package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.support.Daemon;
import io.decant.worker.support.Targets;
import io.decant.worker.support.WorkerFixture;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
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
  private WorkerFixture fixture;
  private Volume source;
  private boolean updating;
  private final ByteArrayOutputStream overheard = new ByteArrayOutputStream();

  /** What the relay does to the bytes that pass at an offset. False cuts the link. */
  private interface Meddler {
    boolean pass(byte[] bytes, int offset);
  }

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
    source = new Volume(fixture.path("tree").toString(), false);
    fixture.mount(
        "link", "key", "ab".repeat(32) + "\n", "wrong", "cd".repeat(32), "peer", "127.0.0.1");
  }

  private WorkerFixture.Result copy(boolean twoPods, Target target) throws IOException {
    return twoPods
        ? send(target, "key", (_, _) -> true)
        : fixture.run(new Job.Copy(source, target, false), target);
  }

  private WorkerFixture.Result send(Target target, String senderKey, Meddler meddler)
      throws IOException {
    int port = Daemon.freePort();
    var receive =
        new Job.Receive(target, port, fixture.path("link/key").toString(), false, updating);
    var received =
        CompletableFuture.supplyAsync(
            () -> fixture.run(receive, target), task -> new Thread(task).start());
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
    return fixture
        .worker()
        .run(
            new Job.Send(
                source,
                fixture.path("link/peer").toString(),
                port,
                fixture.path("link/" + key).toString()));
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
    fixture.sh(TREE);
    Path copied = copy(twoPods, fixture.volume()).succeeded().root();
    assertThat(fixture.listing(copied))
        .isEqualTo(fixture.listing(fixture.path("tree")))
        .contains("./disk.img ../canary");
    assertThat(Long.parseLong(fixture.sh("du -sk $1 | cut -f1", copied.toString())))
        .isLessThan(5000);
    assertThat(overheard.toString(StandardCharsets.ISO_8859_1))
        .doesNotContain("numbers", "399999", "canary");
    assertThat(fixture.worker().run(new Job.MeasureVolume(source)).virtualSize())
        .isEqualTo(Report.UNKNOWN);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyADisksDataIsMoved(boolean twoPods) throws IOException {
    Path disk = fixture.disk("tree/disk.img", 1);
    fixture.sh("truncate -s 200000001 tree/disk.img; echo end >>tree/disk.img");
    WorkerFixture.Result result = copy(twoPods, fixture.volume());
    result.holds(disk);
    assertThat(overheard.size()).isLessThan(7 * WorkerFixture.MIB);
    assertThat(fixture.worker().run(new Job.MeasureVolume(source)).virtualSize())
        .isEqualTo(200_000_005);
    copy(twoPods, fixture.volume(100 * WorkerFixture.MIB)).failed("TooSmall", "190.74Mi", "100Mi");
  }

  @Test
  void aSenderWithAnotherKeyIsTurnedAwayAndTheRightOneStillServed() throws IOException {
    Path disk = fixture.disk("tree/disk.img", 1);
    send(fixture.volume(), "wrong", (_, _) -> true).holds(disk);
  }

  @Test
  void anEarlierCopyOfATreeIsBroughtUpToDateEvenIfThatIsCutOff() throws IOException {
    fixture.sh(TREE);
    fixture.write("tree/large", WorkerFixture.noise(1, 40 * WorkerFixture.MIB));
    Target first = fixture.volume();
    Path root = copy(true, first).succeeded().root();
    fixture.sh(
        """
        cd tree; rm -r a/b hard pipe; echo file >a/b; rm 'sp ace'; ln -s ../canary 'sp ace'
        rm dangling; mkdir dangling; echo x >dangling/new; rm disk.img; echo own >disk.img
        truncate -s 9000001 sparse; chmod 600 é; ln é linked
        dd if=/dev/urandom of=large bs=1M seek=5 count=2 conv=notrunc status=none
        dd if=/dev/zero of=large bs=1M seek=30 count=4 conv=notrunc status=none; echo more >>large
        """);
    updating = true;
    Target again = Targets.replacing(Targets.attempt(first, "claim-again"));

    send(again, "key", (_, offset) -> offset < WorkerFixture.MIB).willRetry("NetworkError");
    copy(true, again).succeeded();

    assertThat(fixture.listing(root)).isEqualTo(fixture.listing(fixture.path("tree")));
    assertThat(fixture.read("canary")).asString().isEqualTo("canary\n");
    // The rewritten 2 MiB, and the 2.6 MiB that had two names.
    assertThat(overheard.size()).isLessThan(6 * WorkerFixture.MIB);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void ofADiskWithOneBlockInAHundredChangedUnderATwentiethIsSent(long seed) throws IOException {
    var random = new Random(seed);
    byte[] bytes = WorkerFixture.noise(seed, 33 * WorkerFixture.MIB + random.nextInt(9000));
    fixture.write("tree/disk.img", bytes);
    Target first = fixture.volume();
    copy(true, first).succeeded();
    bytes = Arrays.copyOf(bytes, bytes.length + random.nextInt(-9000, 9000));
    for (int change = 0; change < bytes.length / 4096 / 100; change++) {
      bytes[random.nextInt(bytes.length)]++;
    }
    bytes[bytes.length - 1]++;
    Path disk = fixture.write("tree/disk.img", bytes);
    updating = true;

    copy(true, Targets.replacing(Targets.attempt(first, "claim-again"))).holds(disk);

    assertThat(overheard.size()).isLessThan(bytes.length / 20);
  }

  @Test
  void aChangedByteFailsTheAttempt() throws IOException {
    fixture.disk("tree/disk.img", 1);
    send(
            fixture.volume(),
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
    Path disk = fixture.write("tree/disk.img", WorkerFixture.noise(1, 40 * WorkerFixture.MIB));
    Target target = fixture.volume();
    send(target, "key", (_, offset) -> offset < 30 * WorkerFixture.MIB).willRetry("NetworkError");
    if (changed) {
      fixture.write("tree/disk.img", WorkerFixture.noise(2, 40 * WorkerFixture.MIB));
      copy(true, target).willRetry("CloneSourceChanged");
    }
    copy(true, target).holds(disk);
    assertThat(overheard.size() > 40 * WorkerFixture.MIB).isEqualTo(changed);
  }
}
