package io.decant.e2e.upload;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Curl;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.decant.worker.support.WorkerFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Uploads that are cut, or whose replica or worker stops, with curl and with a real tus client. */
@OnCluster
@Isolated
class ContinuedUploadClusterTest {
  private static final String PATH = "/v1beta1/upload";
  private static final int SIZE = 48 << 20;

  /** Sends a file up to an offset in parts of 3 MB, and prints its URL and the server's offset. */
  private static final String TUS =
      """
      import functools, requests, sys, warnings
      from tusclient import client, exceptions
      warnings.simplefilter("ignore")
      # The client forgets verify_tls_cert on HEAD, and the certificate does not name a node.
      requests.head = functools.partial(requests.head, verify=False)
      address, token, checksum, stop, url = sys.argv[1:]
      tus = client.TusClient(f"https://{address}/v1beta1/tus", headers={"Authorization": "Bearer " + token})
      try:
          upload = tus.uploader("file", url=url or None, chunk_size=3_000_000, metadata={"checksum": checksum}, verify_tls_cert=False)
          start = upload.offset
          upload.upload(stop_at=int(stop) or None)
          print(upload.url, start, upload.offset)
      except exceptions.TusCommunicationError as refusal:
          print(refusal.status_code, refusal.response_content)
      """;

  private final byte[] disk = WorkerFixture.noise(3, SIZE);
  private final Sandbox sandbox;
  private final Curl curl;
  @TempDir Path folder;

  ContinuedUploadClusterTest(Sandbox sandbox) {
    this.sandbox = sandbox;
    this.curl = Curl.in(sandbox);
  }

  private Claim ready(Claim.Builder claim) {
    return claim
        .on(Cluster.nodeA())
        .annotate(Annotations.UPLOAD_TARGET, "")
        .create()
        .awaitAnnotation(Annotations.POD_READY, "true");
  }

  private Path file(String script) throws IOException {
    Files.write(folder.resolve("disk"), disk);
    Host.run(folder, script + " >file");
    return folder.resolve("file");
  }

  /** Sends the start of the file, and leaves the client waiting with the rest. */
  private Process sendHalf(Claim claim, Path file, String... options) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    var all =
        new ArrayList<>(
            List.of("-H", "Transfer-Encoding:", "-H", "Content-Length: " + bytes.length));
    all.addAll(List.of(options));
    Process client = curl.pipe(PATH, Curl.token(claim), all.toArray(String[]::new));
    client.getOutputStream().write(bytes, 0, bytes.length / 2);
    client.getOutputStream().flush();
    claim.await(
        "half of the file",
        now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > bytes.length / 2 - (1 << 20));
    return client;
  }

  /** The offset, once the status and a HEAD request agree on it. */
  private long awaitOffset(Claim claim) {
    String token = Curl.token(claim);
    Await.asserted(
        () -> {
          String offset = claim.annotation(Annotations.BYTES_DONE);
          assertThat(claim.annotation(Annotations.REASON)).isEqualTo("WaitingForUpload");
          assertThat(claim.annotation(Annotations.MESSAGE)).contains("from byte " + offset);
          assertThat(curl.call(PATH, token, "--head").text())
              .containsIgnoringCase("Upload-Offset: " + offset + "\r");
        });
    return Long.parseLong(claim.annotation(Annotations.BYTES_DONE));
  }

  private void killWorker(Claim claim) {
    Cluster.admin().resource(sandbox.pods().getFirst()).withGracePeriod(0).delete();
    claim.awaitAnnotation(Annotations.POD_RESTARTS, "1");
  }

  private void assertFilled(Claim claim) {
    claim.awaitAnnotation(Annotations.STATE, "Succeeded");
    assertThat(
            sandbox
                .shell()
                .mountReadOnly(claim)
                .run(Transfers.checksumScript(claim, SIZE, "sha256sum")))
        .startsWith(Disk.checksum(disk));
    Leaks.awaitNone(claim);
  }

  @Test
  void curlGoesOnAtTheVeryByteAfterItsReplicaStopped() throws IOException {
    Claim claim = ready(sandbox.claim("disk"));
    Path file = file("zstd -c disk");
    Process client = sendHalf(claim, file);
    Cluster.killController();
    client.destroy();
    Cluster.controller();

    long offset = awaitOffset(claim);
    assertThat(offset).isBetween(SIZE / 2L - (1 << 20), Files.size(file) / 2);
    String token = Curl.token(claim);
    assertThat(curl.upload(PATH, token, file, "-C", "" + (offset + 1)).text())
        .contains("Continue from byte " + offset);
    assertThat(curl.upload(PATH, token, folder.resolve("disk"), "-C", "" + offset).status())
        .as("another size")
        .isEqualTo(409);
    assertThat(curl.upload(PATH, token, file, "-C", "" + (offset - 1000)).status()).isEqualTo(200);
    assertFilled(claim);
  }

  @Test
  void curlGoesOnFromACheckpointAfterItsWorkerWasKilled() throws IOException {
    Claim claim = ready(sandbox.claim("disk").block());
    Path file = file("qemu-img convert -O qcow2 disk q; gzip -1 <q");
    String wrong = "Decant-Checksum: SHA256:" + Disk.checksum(disk);
    assertThat(curl.upload(PATH, Curl.token(claim), file, "-H", wrong).text())
        .contains("ChecksumError");

    String checksum = "Decant-Checksum: sha256:" + Disk.checksum(Files.readAllBytes(file));
    claim.awaitAnnotation(Annotations.BYTES_DONE, "0");
    Process client = sendHalf(claim, file, "-H", checksum);
    killWorker(claim);
    client.destroy();

    long offset = awaitOffset(claim);
    assertThat(offset).isBetween(SIZE / 4L, SIZE / 2L);
    assertThat(curl.upload(PATH, Curl.token(claim), file, "-C", "" + offset).status())
        .isEqualTo(200);
    assertFilled(claim);
  }

  private String[] tus(String token, String checksum, long stop, String url) {
    return Host.run(
            folder,
            "NO_PROXY='*' /usr/bin/python3 -c \"$@\"",
            TUS,
            curl.address(),
            token,
            "sha256:" + checksum,
            Long.toString(stop),
            url)
        .split(" ", 3);
  }

  @Test
  void aTusClientOutlastsItsTokenAndItsWorker() throws IOException {
    Claim claim = ready(sandbox.claim("disk"));
    file("cat disk");
    assertThat(tus(Curl.token(claim), "0".repeat(64), 0, ""))
        .startsWith("400")
        .anyMatch(text -> text.contains("ChecksumError"));

    String token = Curl.token(Cluster.admin(), claim, 8L);
    String[] first = tus(token, Disk.checksum(disk), 30_000_000, "");
    assertThat(first).endsWith("0", "30000000");
    String url = first[0];
    assertThat(tus(token, "", 33_000_000, url)).endsWith("30000000", "33000000");
    killWorker(claim);
    Await.until("the token to expire", () -> curl.call(PATH, token, "--head").status() == 401);

    Claim other = sandbox.claim("other").create();
    assertThat(tus(Curl.token(other), "", 0, url)).startsWith("404");
    claim.awaitAnnotation(Annotations.POD_READY, "true");
    String[] last = tus(token, "", 0, url);
    assertThat(Long.parseLong(last[1])).isBetween(25_000_000L, 33_000_000L);
    assertThat(last[2]).isEqualTo("" + SIZE);
    assertFilled(claim);
  }
}
