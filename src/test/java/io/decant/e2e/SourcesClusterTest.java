package io.decant.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.Kubectl;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.decant.worker.support.ImageServer;
import io.decant.worker.support.RealRegistry;
import io.decant.worker.support.Stores;
import io.decant.worker.support.TestAuthority;
import io.decant.worker.support.WorkerFixture;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.ResourceRequirementsBuilder;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.readiness.Readiness;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of source, with its Secrets and certificates, through real worker pods. */
@OnCluster
class SourcesClusterTest {
  private static final String STORAGE = Dv.storage("decant-local", "64Mi");

  private final Disk disk = new Disk(5);
  @TempDir Path folder;

  private static Dv load(Sandbox sandbox, String name, String source, String... arguments) {
    return Dv.create(
        sandbox, name, source.formatted((Object[]) arguments) + ", " + STORAGE, Dv.NOW);
  }

  private static void secret(Sandbox sandbox, String name, Map<String, String> data) {
    sandbox.create(
        new SecretBuilder()
            .withNewMetadata()
            .withName(name)
            .endMetadata()
            .withStringData(data)
            .build());
  }

  /** The volumes may be on either node, so each is read by a pod of its own. */
  private void assertFilled(Dv... volumes) {
    Stream.of(volumes).parallel().forEach(volume -> disk.assertIn(volume.awaitFilled()));
  }

  @Test
  void objectStoresAreReadWithTheirSecrets(Sandbox sandbox)
      throws IOException, GeneralSecurityException {
    try (var s3 = new ImageServer(Cluster.hostAddress(), null);
        var google = new ImageServer(Cluster.hostAddress(), null)) {
      var gcs = new Stores.Gcs(google, disk.bytes());
      google.answer(gcs);
      s3.answer(exchange -> exchange.file(disk.bytes()));
      secret(
          sandbox,
          "s3",
          Map.of("accessKeyId", "id\n", "secretKey", "key\n", "sessionToken", "token\n"));
      secret(sandbox, "gcs", Map.of("credentials.json", gcs.account()));

      assertFilled(
          load(sandbox, "s3", "source: {s3: {url: '%s', secretRef: s3}}", s3.url("/bucket/key")),
          load(
              sandbox,
              "gcs",
              "source: {gcs: {url: '%s', secretRef: gcs}}",
              google.url("/bucket/key")));
      assertThat(s3.requests())
          .singleElement()
          .satisfies(
              request -> {
                assertThat(request.header("Authorization"))
                    .startsWith("AWS4-HMAC-SHA256 Credential=id/");
                assertThat(request.header("x-amz-security-token")).isEqualTo("token");
              });
    }
  }

  @Test
  void anArchiveComesThroughAPrivateAuthorityWithSecretHeaders(Sandbox sandbox) throws IOException {
    var lab = new WorkerFixture(folder);
    TestAuthority authority = TestAuthority.create(lab, "ca", Cluster.hostAddress());
    lab.sh(
        "mkdir -p tree/d; echo hello >tree/d/file; chmod 640 tree/d/file; tar -C tree -cJf archive d");
    byte[] archive = lab.read("archive");
    secret(sandbox, "headers", Map.of("one", "X-Secret: hush\n"));
    sandbox.create(
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName("ca")
            .endMetadata()
            .addToData("ca.pem", new String(lab.read("ca/ca.pem"), UTF_8))
            .build());
    try (var server =
        new ImageServer(Cluster.hostAddress(), authority)
            .answer(exchange -> exchange.file(archive))) {
      Claim claim =
          load(
                  sandbox,
                  "tree",
                  """
          contentType: archive,
          source: {http: {url: '%s', certConfigMap: ca, checksum: '%s', secretExtraHeaders: [headers], extraHeaders: ['X-Plain: $(HOME)']}}
          """,
                  server.url("/archive"),
                  Stores.sha256(archive))
              .awaitFilled();

      assertThat(
              sandbox.shell().mountReadOnly(claim).run("cd /mnt/tree/d; cat file; stat -c %a file"))
          .isEqualTo("hello\n640");
      assertThat(server.requests())
          .extracting(each -> each.header("X-Secret") + " " + each.header("X-Plain"))
          .containsExactly("hush $(HOME)");
    }
  }

  @Test
  void aContainerDiskIsPulledByThePodOrByTheNode(Sandbox sandbox) throws IOException {
    var lab = new WorkerFixture(folder);
    TestAuthority authority = TestAuthority.create(lab, "ca", Cluster.hostAddress());
    sandbox.create(
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName("ca")
            .endMetadata()
            .addToData("ca.crt", new String(lab.read("ca/ca.pem"), UTF_8))
            .build());
    secret(sandbox, "login", Map.of("accessKeyId", "user", "secretKey", "secret"));
    try (var real = new RealRegistry(lab, Cluster.hostAddress(), "");
        var secure = new ImageServer(Cluster.hostAddress(), authority);
        var nodes = new Sandbox()) {
      real.push(disk.qcow2(folder).toString(), "http", "");
      var registry = new Stores.Registry(secure);
      registry.image("1", new String(lab.read("config"), UTF_8), lab.read("layer.gz"));
      secure.answer(registry);
      Dv byPod =
          load(
              sandbox,
              "pod",
              "source: {registry: {url: 'docker://%s/os:1', secretRef: login, certConfigMap: ca}}",
              secure.host());

      // A container runtime trusts plain HTTP on its own loopback, so each node gets a relay there.
      String port = real.host().replaceFirst(".*:", "");
      nodes.enforce("privileged");
      for (String node : List.of(Cluster.nodeA(), Cluster.nodeB())) {
        nodes
            .shell()
            .on(node)
            .edit(pod -> pod.getSpec().setHostNetwork(true))
            .submit("nc -ll -p %s -e nc %s %1$s".formatted(port, Cluster.hostAddress()));
      }
      Await.until(
          "the relays", () -> nodes.pods().stream().filter(Readiness::isPodReady).count() == 2);
      String byNode =
          "source: {registry: {url: 'docker://localhost:%s/os:1', pullMethod: node}}"
              .formatted(port);
      // No pod reaches the registry by that name.
      sandbox.create(
          "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataImportCron, metadata: {name: os}, spec: {schedule: '@yearly', managedDataSource: os, template: {spec: {%s, %s}}}}"
              .formatted(byNode, STORAGE));
      Dv polled = new Dv(sandbox, "os-" + Disk.checksum(lab.read("manifest")).substring(0, 12));
      Transfers.importing(
              sandbox.claim("mistaken").on(Cluster.nodeA()), "docker://localhost:" + port + "/os:1")
          .annotate(Annotations.IMPORT + "source", "registry")
          .annotate(Annotations.IMPORT + "registryImportMethod", "node")
          .annotate(Annotations.IMPORT + "checksum", "sha256:" + "0".repeat(64))
          .create()
          .awaitAnnotation(Annotations.REASON, "ChecksumError");
      polled.claim();

      assertFilled(byPod, polled);
      assertThat(List.of(byPod, polled))
          .allSatisfy(
              volume ->
                  assertThat(Meta.labels(volume.claim().get()))
                      .containsEntry("a.kubevirt.io/b", "c"));
      Await.asserted(
          () ->
              assertThat(
                      Kubectl.output(
                          "kubectl -n $1 get datasource os --show-labels", sandbox.namespace()))
                  .contains("a.kubevirt.io/b=c"));
    }
  }

  @Test
  void eightGibibytesWithTheLargestWindowPassThrough256Mebibytes(Sandbox sandbox)
      throws IOException {
    var lab = new WorkerFixture(folder);
    lab.write("part", WorkerFixture.noise(1, 10 * WorkerFixture.MIB));
    String expected = lab.sh("truncate -s 256M part; zstd -q -1 --long=27 part; cksum <part");
    byte[] frame = lab.read("part.zst");
    try (var server = new ImageServer(Cluster.hostAddress(), null)) {
      server.answer(
          exchange -> {
            exchange.head(200, 32L * frame.length);
            for (int i = 0; i < 32; i++) {
              exchange.socket().getOutputStream().write(frame);
            }
          });
      var limit =
          new ResourceRequirementsBuilder().addToLimits("memory", new Quantity("256Mi")).build();
      String output =
          sandbox
              .shell()
              .edit(pod -> pod.getSpec().getContainers().getFirst().setResources(limit))
              .run(
                  "cd /tmp; DECANT_JAVA_OPTIONS=-XX:AOTMode=on decant-worker %s disk; stat -c %%s disk; tail -c %d disk | cksum"
                      .formatted(server.url("/"), 256 * WorkerFixture.MIB));
      assertThat(output).endsWith((8L << 30) + "\n" + expected);
    }
  }

  @Test
  void aKilledWorkerResumesFromItsCheckpoint(Sandbox sandbox) throws IOException {
    byte[] large = WorkerFixture.noise(1, 40 * WorkerFixture.MIB);
    try (var server = new ImageServer(Cluster.hostAddress(), null)) {
      server.answer(
          exchange -> {
            exchange.fileUpTo(large, 30 * WorkerFixture.MIB);
            exchange.hang();
          });
      Dv volume =
          load(
              sandbox,
              "large",
              "source: {http: {url: '%s', checksum: '%s'}}",
              server.url("/"),
              Stores.sha256(large));
      Await.until(
          "three quarters",
          () -> String.valueOf(volume.get().status().progress()).startsWith("75"));

      // Were the earlier part fetched again, these zeros would show.
      byte[] rest = large.clone();
      Arrays.fill(rest, WorkerFixture.MIB, 25 * WorkerFixture.MIB, (byte) 0);
      server.answer(exchange -> exchange.file(rest));
      sandbox.pods().forEach(pod -> Cluster.admin().resource(pod).delete());

      String script =
          "head -c %d /mnt/large/disk.img | sha256sum | cut -c-64".formatted(large.length);
      assertThat("sha256:" + sandbox.shell().mountReadOnly(volume.awaitFilled()).run(script))
          .isEqualTo(Stores.sha256(large));
    }
  }
}
