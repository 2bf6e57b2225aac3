package io.decant.e2e.upload;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Curl;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.Pod;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;

/** Uploads that compete for a replica or a claim. */
@OnCluster
@Isolated
class ProxyLoadClusterTest {
  private static final String PATH = "/v1beta1/upload";
  private static final int SHARE = 32;

  private final ControllerHttp http = new ControllerHttp();
  private final List<Process> clients = new ArrayList<>();
  private final Disk disk = new Disk(11);
  @TempDir Path folder;

  @AfterEach
  void close() throws IOException {
    clients.forEach(Process::destroy);
    http.close();
  }

  @Test
  void oneNamespaceFullOfSlowUploadsHoldsUpNothingElse(
      Sandbox busy, Sandbox other, FileServer files) throws IOException {
    Curl curl = Curl.in(other);
    String token = Curl.token(busy.claim("disk").create());
    // A form that never comes to its first field keeps its place, and needs no worker.
    Host.run(folder, "truncate -s 1G endless");
    for (int i = 0; i < SHARE; i++) {
      clients.add(
          curl.trickle(
              PATH + "-form",
              token,
              "-T",
              folder.resolve("endless").toString(),
              "-H",
              "Content-Type: multipart/form-data; boundary=never"));
    }
    awaitInFlight(SHARE);

    Curl.Answer refused = curl.call(PATH, token, "-d", "more");
    assertThat(refused.status()).isEqualTo(503);
    assertThat(refused.text()).contains(SHARE + " uploads to this namespace");

    Claim uploaded = awaitingUpload(other);
    Claim imported =
        Transfers.importing(
                other.claim("imported").on(Cluster.nodeA()), files.serve("disk", disk.bytes()))
            .create();
    assertThat(curl.upload(PATH, Curl.token(uploaded), disk.qcow2(folder)).status()).isEqualTo(200);
    disk.assertIn(Transfers.follow(uploaded), Transfers.follow(imported));
    assertThat(http.get("/health", "").statusCode()).isEqualTo(200);
    assertThat(clients).allMatch(Process::isAlive);
    awaitInFlight(SHARE);

    clients.forEach(Process::destroy);
    awaitInFlight(0);
  }

  @Test
  void anUploadThatWaitedForAnotherIsToldThatTheClaimIsFilled(Sandbox sandbox) throws IOException {
    Curl curl = Curl.in(sandbox);
    Claim claim = awaitingUpload(sandbox);
    String token = Curl.token(claim);

    Process first = curl.pipe(PATH, token);
    clients.add(first);
    first.getOutputStream().write(disk.bytes());
    first.getOutputStream().flush();
    claim.await("bytes", now -> Meta.number(now, Annotations.BYTES_DONE).orElse(0L) > 0);
    Process second = curl.trickle(PATH, token, "-d", "late");
    clients.add(second);
    awaitInFlight(2);
    first.getOutputStream().close();

    assertThat(Curl.answerOf(first).status()).isEqualTo(200);
    assertThat(Curl.answerOf(second).status()).isEqualTo(409);
    disk.assertIn(Transfers.follow(claim));
  }

  @Test
  void aLargeUploadPassesThroughInBoundedMemory(Sandbox sandbox) {
    Curl curl = Curl.in(sandbox);
    Claim claim =
        sandbox
            .claim("disk")
            .size("1Gi")
            .on(Cluster.nodeA())
            .annotate(Annotations.UPLOAD_TARGET, "")
            .create();
    Host.run(folder, "truncate -s 600M large.raw");
    claim.awaitAnnotation(Annotations.POD_READY, "true");
    Pod controller = Cluster.controller();
    long before = residentMib(controller, "echo 5 >/proc/1/clear_refs");

    assertThat(curl.upload(PATH, Curl.token(claim), folder.resolve("large.raw")).status())
        .isEqualTo(200);

    assertThat(residentMib(controller, "true") - before)
        .as("growth of the peak, in MiB")
        .isLessThan(64);
  }

  /** The peak since it was last cleared. */
  private static long residentMib(Pod controller, String first) {
    return Long.parseLong(
            Cluster.exec(controller, first + "; awk '/VmHWM/ { print $2 }' /proc/1/status"))
        >> 10;
  }

  private static Claim awaitingUpload(Sandbox sandbox) {
    return sandbox
        .claim("disk")
        .on(Cluster.nodeA())
        .annotate(Annotations.UPLOAD_TARGET, "")
        .create()
        .awaitAnnotation(Annotations.POD_READY, "true");
  }

  private void awaitInFlight(int uploads) {
    Await.until(
        uploads + " uploads in flight",
        () -> http.metric("decant_uploads_in_flight"),
        now -> now == uploads);
  }
}
