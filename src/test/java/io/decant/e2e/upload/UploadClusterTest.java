package io.decant.e2e.upload;

import static io.decant.e2e.support.Sandbox.may;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.UploadTokenRequest;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Curl;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Populators;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The upload protocol, as curl speaks it. */
@OnCluster
class UploadClusterTest {
  private static final String SYNC = "/v1beta1/upload";
  private static final String ASYNC = "/v1beta1/upload-async";

  private final Disk disk = new Disk(8);
  private final Sandbox sandbox;
  private final Curl curl;

  @TempDir Path folder;

  UploadClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
    this.curl = Curl.in(sandbox);
  }

  @Test
  void aPartOfAFileIsNeverTakenForADisk() throws IOException {
    Claim claim =
        Dv.create(
                sandbox,
                "disk",
                "source: {upload: {}}, " + Dv.storage("decant-local", "16Mi"),
                Dv.NOW)
            .awaitPhase("UploadReady")
            .claim();
    Path file = Files.write(folder.resolve("disk.raw"), disk.bytes());
    String token = Curl.token(claim);

    for (List<String> part :
        List.of(
            List.of("-H", "Content-Range: bytes 0-4194303/8388608"),
            List.of("-H", "Content-Range: bytes 0-4194303/*"),
            List.of("-H", "Upload-Offset: 1048576"),
            List.of("-H", "Upload-Length: 8388608"))) {
      assertRefused(curl.upload(SYNC, token, file, part.toArray(String[]::new)), 400, "whole file");
    }

    assertRefused(curl.upload(SYNC, token, file, "-C", "1048576"), 409, "whole file");
    assertThat(curl.upload(SYNC, token, file, "-C", "-").status()).isEqualTo(200);
    disk.assertIn(claim.awaitAnnotation(Annotations.STATE, "Succeeded"));
  }

  @Test
  void aDataVolumeTakesUploadsUntilOneIsWhole() throws IOException {
    Dv volume =
        Dv.create(
            sandbox, "disk", "source: {upload: {}}, " + Dv.storage("decant-local", "16Mi"), Dv.NOW);
    Path qcow2 = disk.qcow2(folder);
    Path other = Files.write(folder.resolve("other.raw"), new Disk(9).bytes());
    Host.run(
        folder,
        "qemu-img create -q -f qcow2 large.qcow2 1G; truncate -s 1T large.raw; echo '<html>' >page");
    Claim claim = volume.awaitPhase("UploadReady").claim();
    String token = Curl.token(claim);
    assertThat(
            new Claim(sandbox, claim.annotation(Annotations.PRIME_CLAIM), false)
                .get()
                .getMetadata()
                .getAnnotations())
        .containsKey(Annotations.UPLOAD_TARGET);
    assertThat(curl.call(ASYNC, token, "--head").status()).isEqualTo(200);

    assertRefused(curl.upload(SYNC, token, folder.resolve("large.qcow2")), 400, "too small");
    // The refusal must reach a client that is far from the end of its file.
    assertRefused(
        curl.upload(
            ASYNC, token, folder.resolve("large.raw"), "--limit-rate", "2M", "--max-time", "150"),
        400,
        "too small");
    assertRefused(curl.upload(ASYNC, token, folder.resolve("page")), 400, "HTML");

    cutOff(
        claim,
        curl.trickle(SYNC, token, "-T", other.toString()),
        () -> {
          claim.awaitAnnotation(Annotations.BYTES_TOTAL, "" + Disk.SIZE);
          Await.until(
              "progress",
              () -> String.valueOf(volume.get().status().progress()),
              now -> now.matches("[1-9].*%") && now.equals(claim.annotation(Annotations.PROGRESS)));
          assertRefused(curl.upload(SYNC, token, qcow2), 503, "another upload");
        });
    assertThat(claim.phase()).isEqualTo("Pending");

    assertThat(curl.upload(ASYNC, token, qcow2).status()).isEqualTo(200);
    volume.awaitFilled().awaitAnnotation(Annotations.POD_PHASE, "Succeeded");
    assertThat(volume.get().status().progress()).isEqualTo("100.0%");
    assertThat(volume.get().status().restartCount()).isNull();
    assertRefused(curl.upload(SYNC, token, other), 503, "filled already");
    Leaks.awaitNone(claim);
    disk.assertIn(claim);
  }

  @Test
  void claimsTakeFormsStreamsAndArchives() throws IOException {
    Claim device =
        sandbox
            .claim("device")
            .block()
            .on(Cluster.nodeA())
            .annotate(Annotations.UPLOAD_TARGET, "")
            .create();
    HasMetadata populator =
        sandbox.create(
            "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeUploadSource, metadata: {name: tar}, spec: {contentType: archive}}");
    Claim tree = Populators.naming(sandbox.claim("tree").on(Cluster.nodeA()), populator).create();
    disk.qcow2(folder);
    Files.write(folder.resolve("other.raw"), new Disk(9).bytes());
    Host.run(
        folder,
        "qemu-img convert -O vmdk disk.raw disk.vmdk; xz -0 disk.vmdk; cp disk.raw disk.img; tar -czf tree.tgz disk.img");
    String token = Curl.token(device.awaitAnnotation(Annotations.POD_READY, "true"));
    String form = "file=@" + folder.resolve("disk.vmdk.xz");

    // Neither a raw disk nor a body of unknown length shows by itself where it should have ended.

    Path other = folder.resolve("other.raw");
    cutOff(
        device,
        curl.trickle(SYNC, token, "-T", other.toString(), "-H", "Transfer-Encoding: chunked"),
        () -> {});
    cutOff(device, curl.trickle(SYNC + "-form", token, "-F", "file=@" + other), () -> {});
    assertRefused(curl.call(SYNC + "-form", token, "-F", "image=x"), 400, "no field named file");
    assertRefused(curl.call(SYNC, token, "-F", "file=x"), 400, "upload-form");
    assertThat(
            curl.call("/v1alpha1/upload-form-async", token, "-F", "note=first", "-F", form)
                .status())
        .isEqualTo(200);

    tree.awaitAnnotation(Annotations.POD_READY, "true");
    assertThat(
            curl.upload(
                    SYNC,
                    Curl.token(tree),
                    folder.resolve("tree.tgz"),
                    "-H",
                    "Transfer-Encoding: chunked")
                .status())
        .isEqualTo(200);
    Transfers.follow(device).awaitEvent("UploadSucceeded");
    disk.assertIn(device, Transfers.follow(tree));
  }

  @Test
  void aTokenIsForOneClaimAndAShortTime(Sandbox elsewhere) throws IOException {
    Claim claim = sandbox.claim("disk").create();
    Claim theirs = elsewhere.claim("disk").create();
    var uploader =
        sandbox
            .user("uploader", may(UploadTokenRequest.GROUP, "uploadtokenrequests", "create"))
            .client();
    Await.asserted(
        () -> assertThatCode(() -> Curl.token(uploader, claim, null)).doesNotThrowAnyException());
    String token = Curl.token(uploader, claim, null);
    String brief = Curl.token(uploader, claim, 1L);
    Path file = Files.write(folder.resolve("disk.raw"), new byte[512]);

    assertThatThrownBy(() -> Curl.token(uploader, theirs, null)).hasMessageContaining("forbidden");
    assertThatThrownBy(() -> Curl.token(uploader, new Claim(sandbox, "absent", false), null))
        .hasMessageContaining("does not exist");
    assertThatThrownBy(() -> Curl.token(uploader, claim, 3600L))
        .hasMessageContaining("from 1 to 300");

    String[] own = token.split("\\.", -1);
    String[] foreign = Curl.token(theirs).split("\\.", -1);
    assertRefused(curl.upload(SYNC, "", file), 400, "Authorization");
    assertRefused(
        curl.upload(SYNC, String.join(".", foreign[0], foreign[1], own[2], own[3]), file),
        401,
        "not one");
    assertRefused(
        curl.upload(SYNC, String.join(".", own[0], own[1], "9999999999", own[3]), file),
        401,
        "not one");
    Await.asserted(() -> assertThat(curl.call(ASYNC, brief, "--head").status()).isEqualTo(401));
    assertRefused(curl.upload(SYNC, brief, file), 401, "expired");
    assertRefused(curl.upload(SYNC, token, file), 503, "does not ask for an upload");

    claim.delete();
    sandbox.claim("disk").annotate(Annotations.UPLOAD_TARGET, "").create();
    assertRefused(curl.upload(SYNC, token, file), 401, "deleted");
  }

  @Test
  void tokensComeOnlyThroughTheApiServer() throws IOException {
    sandbox.claim("disk").create();
    String path =
        "/apis/upload.cdi.kubevirt.io/v1beta1/namespaces/"
            + sandbox.namespace()
            + "/uploadtokenrequests";
    List<String> asAdmin =
        List.of(
            "-H",
            "X-Remote-User: admin",
            "-H",
            "X-Remote-Group: system:masters",
            "-d",
            "{\"spec\": {\"pvcName\": \"disk\"}}");

    assertThat(curl.call(path, "", asAdmin.toArray(String[]::new)).status())
        .as("on the proxy's port")
        .isEqualTo(404);
    assertThat(curl.call("/api/admission", "", "-d", "{}").status()).isEqualTo(404);
    try (var port =
        Cluster.admin()
            .pods()
            .resource(Cluster.controller())
            .portForward(9443, InetAddress.getLoopbackAddress(), 0)) {
      var direct = new Curl("127.0.0.1:" + port.getLocalPort());
      assertRefused(
          direct.call(path, "", asAdmin.toArray(String[]::new)),
          401,
          "only through the Kubernetes API server");
    }
  }

  @Test
  void aLabelledClaimIsCompletedFromItsProfile() {
    Claim.Builder plain =
        sandbox
            .claim("plain")
            .size("1Gi")
            .edit(
                claim -> {
                  claim
                      .getMetadata()
                      .getLabels()
                      .put("cdi.kubevirt.io/applyStorageProfile", "true");
                  claim.getSpec().setAccessModes(List.of());
                });

    PersistentVolumeClaim completed = plain.create().get();

    assertThat(completed.getSpec().getAccessModes()).containsExactly("ReadWriteOnce");
    assertThat(Claims.requestedBytes(completed)).isEqualTo(1138166334L);
    assertThatThrownBy(() -> plain.storageClass("absent").create())
        .hasMessageContaining("The storage class absent does not exist");
  }

  /** Ends the client once the claim shows its bytes, and waits for the claim to say so. */
  private static void cutOff(Claim claim, Process client, Runnable meanwhile) {
    try {
      claim.await("bytes", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
      meanwhile.run();
    } finally {
      client.destroy();
    }
    claim.await(
        "the cause",
        now -> Meta.annotation(now, Annotations.MESSAGE).orElse("").contains("cut off"));
  }

  private static void assertRefused(Curl.Answer answer, int status, String cause) {
    assertThat(answer.status()).as("%s", answer).isEqualTo(status);
    assertThat(answer.text()).contains(cause);
  }
}
