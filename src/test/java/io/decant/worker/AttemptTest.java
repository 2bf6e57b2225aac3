package io.decant.worker;

import static io.decant.worker.support.Targets.attempt;
import static io.decant.worker.support.Targets.replacing;
import static io.decant.worker.support.WorkerFixture.MIB;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Stores;
import io.decant.worker.support.TransferRunner;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a worker makes of the receipts and unfinished work that it finds in a Filesystem volume. */
class AttemptTest {
  @TempDir Path folder;
  private WorkerFixture fixture;
  private TransferRunner transfers;
  private Target target;

  @BeforeEach
  void start() {
    fixture = new WorkerFixture(folder);
    transfers = new TransferRunner(fixture);
    target = fixture.volume();
  }

  @Test
  void anotherAttemptsUnfinishedWorkIsDiscardedAndNeverResumed() throws IOException {
    byte[] first = WorkerFixture.noise(1, 40 * MIB);
    byte[] second = first.clone();
    second[MIB]++;
    try (var server = new ImageServer().answer(exchange -> exchange.fileUpTo(first, 30 * MIB))) {
      ImageSourceBuilder source = ImageSourceBuilder.http(server.url("/"));
      fixture.load(source, target).willRetry("NetworkError");
      server.answer(exchange -> exchange.file(second));
      fixture.load(source, attempt(target, "claim-next")).holds(fixture.write("second", second));
    }
  }

  @Test
  void aTreeDiscardsUnfinishedWorkToo() throws IOException {
    fixture.sh(
        "mkdir -p tree $1/.decant-{a/payload/d,b}; echo new >tree/f", target.volume().path());
    var tree = new Volume(fixture.path("tree").toString(), false);
    Path root = transfers.copy(false, tree, target).succeeded().root();
    assertThat(fixture.listing(root)).isEqualTo(fixture.listing(fixture.path("tree")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mkdir -p .decant-old/complete; echo mine >.decant-old/complete/file",
        "mkdir -p .decant-old/payload; echo mine >.decant-old/notes",
        "mkdir .decant-old; echo mine >.decant-old/payload",
        "echo mine >.decant-old",
        "mkdir ../elsewhere; ln -s ../elsewhere .decant-old"
      })
  void whatOnlyHasTheNameOfUnfinishedWorkIsSomeonesData(String script) {
    Path root = Path.of(target.volume().path());
    fixture.sh("cd $1; " + script, root.toString());
    String before = fixture.listing(root);
    Path disk = fixture.disk("disk", 1);
    fixture.load(ImageSourceBuilder.file(disk), target).failed("TargetNotEmpty", ".decant-old");
    assertThat(fixture.listing(root)).isEqualTo(before);
    fixture.load(ImageSourceBuilder.file(disk), replacing(target)).holds(disk);
  }

  @Test
  void anotherAttemptsReceiptDoesNotCount() {
    Path first = fixture.disk("first", 1);
    Path second = fixture.disk("second", 2);
    fixture.load(ImageSourceBuilder.file(first), target).holds(first);
    Target next = attempt(target, target.transferId() + "0");
    WorkerFixture.Result refused = fixture.load(ImageSourceBuilder.file(second), next);
    assertThat(refused.report().reason()).isEqualTo("TargetNotEmpty");
    assertThat(refused.disk()).hasSameBinaryContentAs(first);
    fixture.load(ImageSourceBuilder.file(second), replacing(next)).holds(second);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void thisAttemptsReceiptNeedsNoSource(boolean replace) throws IOException {
    Target same = replace ? replacing(target) : target;
    Path disk = fixture.disk("disk", 1);
    fixture.load(ImageSourceBuilder.file(disk), same).holds(disk);
    String gone = fixture.path("gone").toString();

    fixture.load(ImageSourceBuilder.file(Path.of(gone)), same).holds(disk);
    fixture.run(new Job.Copy(new Volume(gone, false), same, false), same).holds(disk);
    fixture.run(new Job.Receive(same, 0, gone, false), same).holds(disk);
    fixture.run(new Job.Upload(Job.Content.DISK, null, same, 0, gone, false), same).holds(disk);
  }

  @Test
  void aReceiptKeepsAContainerDisksLabels() throws IOException {
    Path disk = fixture.disk("disk", 1);
    fixture.sh("tar -czf layer --transform 's,^,disk/,' disk");
    ImageSourceBuilder source;
    try (var server = new ImageServer()) {
      var registry = new Stores.Registry(server);
      registry.image(
          "latest", "{\"config\":{\"Env\":[\"A_KUBEVIRT_IO_B=c\"]}}", fixture.read("layer"));
      server.answer(registry);
      source =
          new ImageSourceBuilder(ImageSource.Kind.REGISTRY, "docker://" + server.host() + "/os")
              .insecure()
              .credentials(fixture.mount("login", "accessKeyId", "user", "secretKey", "secret"));
      fixture.load(source, target).holds(disk);
    }
    WorkerFixture.Result repeated = fixture.load(source, target);
    repeated.holds(disk);
    assertThat(repeated.report().labels()).isEqualTo(Map.of("a.kubevirt.io/b", "c"));
  }
}
