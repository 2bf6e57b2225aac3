package io.decant.e2e.transfer;

import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpHandler;
import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** Imports that are asked for by annotation or by a VolumeImportSource. */
@OnCluster
class ImportClusterTest {
  private final Disk disk = new Disk(1);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ResourceQuota | hard: {pods: '9'}                                | none
          ResourceQuota | hard: {limits.cpu: '4'}                          | 750m
          LimitRange    | limits: [{type: Container, default: {cpu: 200m}}] | 750m
          """)
  void aWorkerHasACpuLimitOnlyWhereItsNamespaceWantsOne(
      String kind, String spec, String limit, Sandbox limited, FileServer files) {
    limited.create(
        "---\n{apiVersion: v1, kind: %s, metadata: {name: limits}, spec: {%s}}"
            .formatted(kind, spec));
    Set<String> seen = ConcurrentHashMap.newKeySet();
    Consumer<Pod> note =
        pod ->
            seen.add(
                Objects.toString(
                    pod.getSpec().getContainers().getFirst().getResources().getLimits().get("cpu"),
                    "none"));
    try (var _ = limited.watch(Pod.class, note)) {
      Transfers.follow(
          Transfers.importing(limited.claim("disk"), files.serve("disk", new Disk(183).bytes()))
              .create());
    }
    assertThat(seen).containsExactly(limit);
  }

  @Test
  void theOriginalAnnotationsWaitForTheirSecretAndUseOnePod(Sandbox sandbox, FileServer server) {
    String expected =
        "Basic " + Base64.getEncoder().encodeToString("reader:open sesame".getBytes(UTF_8));
    HttpHandler file = server.file(disk.bytes());
    String url =
        server.serve(
            "disk",
            exchange -> {
              if (expected.equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
                file.handle(exchange);
              } else {
                exchange.sendResponseHeaders(401, -1);
              }
            });
    try (var claims = new History<>(sandbox, PersistentVolumeClaim.class);
        var pods = new History<>(sandbox, Pod.class)) {
      Claim claim =
          sandbox
              .claim("disk")
              .annotate("kubevirt.io/storage.import.endpoint", " " + url + "?signature=hush\n")
              .annotate("kubevirt.io/storage.import.secretName", "login")
              .create();
      claim.awaitAnnotation(Annotations.REASON, "WaitForFirstConsumer");
      claim.annotate(Annotations.BIND_IMMEDIATELY, "");
      assertThat(claim.awaitEvent("SecretNotFound").getMessage()).contains("login");
      assertThat(server.requests()).isZero();

      sandbox.create(
          new SecretBuilder()
              .withNewMetadata()
              .withName("login")
              .endMetadata()
              .addToStringData("accessKeyId", "reader\r\n")
              .addToStringData("secretKey", "open sesame\n")
              .build());
      follow(claim);
      Leaks.awaitNone(claim);

      assertThat(claims.changes("disk", Annotations.LEGACY_IMPORT_STATUS))
          .containsExactly("In-process", "Success");
      assertThat(claims.changes("disk", Annotations.POD_PHASE))
          .startsWith("Pending")
          .endsWith("Succeeded");
      assertThat(pods.temporaries()).map(Meta::name).containsExactly("importer-disk");
      assertThat(claim.annotation(Annotations.PROGRESS)).isEqualTo("100.0%");
      assertThat(claim.annotation(Annotations.SOURCE)).isEqualTo(url);
      assertThat(sandbox.events()).noneMatch(event -> event.getMessage().contains("hush"));
      assertThat(
              sandbox
                  .shell()
                  .mountReadOnly(claim)
                  .run(
                      Disk.checksumScript(claim)
                          + "; cd /mnt/disk; ls -A; stat -c '%u %a %s' disk.img; du -k disk.img | cut -f1")
                  .lines())
          .as("a sparse disk.img, grown to the claim's usable 60 MiB")
          .satisfiesExactly(
              sum -> assertThat(sum).isEqualTo(disk.checksum()),
              files -> assertThat(files).isEqualTo("disk.img"),
              stat -> assertThat(stat).isEqualTo("107 660 " + (60 << 20)),
              used -> assertThat(Integer.parseInt(used)).isLessThan(1500));
    }
  }

  @Test
  void aPopulatorsClaimBindsOnlyOnceItIsFilled(
      Sandbox sandbox, FileServer server, @TempDir Path folder) throws IOException {
    HasMetadata populator =
        sandbox.create(
            """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: VolumeImportSource
        metadata: {name: image}
        spec: {source: {http: {url: "%s"}}}
        """
                .formatted(server.url("late")));
    Claim claim =
        Populators.naming(sandbox.claim("disk").block().on(Cluster.nodeB()), populator).create();

    claim.awaitAnnotation(Annotations.REASON, "HttpError");
    // The fault stays while the next worker starts, and only a pause between two has a time.
    Await.until(
        "the time of the next try",
        () -> claim.annotation(Annotations.MESSAGE),
        message -> message.contains("404") && message.contains("The next try is at"));
    assertThat(claim.phase()).isEqualTo("Pending");

    server.serve("late", disk.qcow2(folder));
    claim.awaitBound();
    disk.assertIn(sandbox.shell().on(Cluster.nodeB()), claim);
    assertThat(Long.parseLong(follow(claim).annotation(Annotations.POD_RESTARTS))).isPositive();
    Leaks.awaitNone(claim);
  }

  @Test
  void aBadEndpointIsAnEventUntilItIsCorrected(Sandbox sandbox, FileServer server) {
    Claim empty = importing(sandbox.claim("empty"), " ").create();
    Claim malformed = importing(sandbox.claim("malformed"), "ftp:/nowhere").create();
    Claim vmware =
        importing(sandbox.claim("vmware"), "https://vcenter.invalid")
            .annotate(Annotations.IMPORT + "source", "vddk")
            .create();

    assertThat(empty.awaitEvent("InvalidRequest").getMessage()).contains("empty");
    assertThat(malformed.awaitEvent("InvalidRequest").getMessage()).contains("malformed");
    assertThat(vmware.awaitEvent("NotSupported").getMessage())
        .startsWith("The source vddk is not supported.");
    assertThat(sandbox.pods()).isEmpty();

    malformed.annotate(Annotations.IMPORT + "endpoint", server.serve("disk", disk.bytes()));
    disk.assertIn(follow(malformed));
  }

  @Test
  void aWrongChecksumIsFinalUntilTheRequestChanges(Sandbox sandbox, FileServer server) {
    String wrong = "0".repeat(64);
    Claim claim =
        importing(sandbox.claim("disk"), server.serve("disk", disk.bytes()))
            .annotate(Annotations.IMPORT + "checksum", "sha256:" + wrong)
            .create();

    claim.awaitAnnotation(Annotations.LEGACY_IMPORT_STATUS, "Failed");
    assertThat(claim.annotation(Annotations.MESSAGE)).contains(wrong, disk.checksum());
    Leaks.awaitNone(claim);
    long requests = server.requests();
    claim.annotate("example.test/touched", "yes");
    Await.throughout(
        Duration.ofSeconds(3),
        () -> assertThat(claim.annotation(Annotations.STATE)).isEqualTo("Failed"));
    assertThat(server.requests()).isEqualTo(requests);

    claim.annotate(
        Annotations.IMPORT + "checksum", "SHA256:" + disk.checksum().toUpperCase(Locale.ROOT));
    disk.assertIn(claim.awaitAnnotation(Annotations.STATE, "Succeeded"));
  }

  @Test
  void theStatusRouteShowsProgressToThoseWhoMayListTheClaim(Sandbox sandbox, FileServer server) {
    CountDownLatch rest = new CountDownLatch(1);
    Claim claim =
        importing(sandbox.claim("disk"), server.serve("disk", disk.halting(rest))).create();
    Sandbox.User reader = sandbox.user("reader", Sandbox.may("", "persistentvolumeclaims", "list"));
    Sandbox.User stranger = sandbox.user("stranger", Sandbox.may("", "pods", "list"));

    claim.await("some progress", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
    assertThat(claim.annotation(Annotations.POD_PHASE)).isEqualTo("Running");
    assertThat(status(reader.token()).path("transfers"))
        .singleElement()
        .satisfies(
            transfer -> {
              assertThat(transfer.path("name").asString()).isEqualTo("disk");
              assertThat(transfer.path("phase").asString()).isEqualTo("Import");
              assertThat(transfer.path("progress").asString()).matches("\\d\\d?\\.\\d\\d%");
              assertThat(transfer.path("bytesTotal").asLong()).isEqualTo(Disk.SIZE);
            });
    assertThat(status(stranger.token()).get("transfers")).isEmpty();
    assertThatThrownBy(() -> status("forged")).hasMessageContaining("401");

    rest.countDown();
    disk.assertIn(follow(claim));
  }

  private static JsonNode status(String token) {
    return Serialization.SERIALIZATION.unmarshal(
        Cluster.exec(
            Cluster.controller(),
            "wget -qO- --header \"Authorization: Bearer $1\" http://127.0.0.1:9080/api/status",
            token),
        JsonNode.class);
  }
}
