package io.decant.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.ControllerHttp;
import io.decant.e2e.support.Host;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.awaitility.Awaitility;

/**
 * The controller from {@code target/image}, Liberty and all, as a process beside a control plane.
 * Its JVM sizes itself as under the shipped memory limit, which is compared with but not enforced.
 */
public final class ShippedController implements AutoCloseable {
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port = ControlPlane.freePort();
  private final Process process;
  private final double secondsToReady;

  /** Returns once it is ready. */
  public ShippedController(ControlPlane plane) throws IOException {
    Path root = Files.createTempDirectory(plane.folder(), "image");
    Host.run(
        Path.of("target/image"),
        "jq -r '.[0].Layers[1:][]' manifest.json | while read -r layer; do tar -C \"$1\" -xf \"$layer\"; done",
        root.toString());
    var command =
        new ProcessBuilder(root.resolve("opt/decant/bin/decant-controller").toString())
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target/lab/liberty.log").toFile());
    command
        .environment()
        .putAll(
            Map.of(
                "KUBECONFIG", plane.kubeconfig("controller", plane.controllerToken()).toString(),
                "WLP_OUTPUT_DIR", root.resolve("tmp").toString(),
                "JAVA_OPTIONS", "-XX:MaxRAM=512m",
                "HTTP_HOST", "127.0.0.1",
                "HTTP_PORT", Integer.toString(port),
                "HTTPS_PORT", Integer.toString(ControlPlane.freePort()),
                "UPLOAD_PORT", Integer.toString(ControlPlane.freePort()),
                "DECANT_WORKER_IMAGE", "never-run"));
    long start = System.nanoTime();
    process = command.start();
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    Awaitility.await("the controller")
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofMillis(250))
        .until(
            () ->
                get("/health/ready")
                    .handle((answer, _) -> answer != null && answer.statusCode() == 200)
                    .join());
    secondsToReady = (System.nanoTime() - start) / 1e9;
  }

  public double secondsToReady() {
    return secondsToReady;
  }

  public double cpuSeconds() {
    return process.info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  public double peakResidentMib() {
    return Double.parseDouble(
            Host.run(
                Path.of("."),
                "awk '/VmHWM/ { print $2 }' /proc/$1/status",
                Long.toString(process.pid())))
        / 1024;
  }

  /** The sum of a metric's series whose lines pass. */
  public double metric(String name, Predicate<String> series) {
    return ControllerHttp.sum(get("/metrics").join().body(), name, series);
  }

  private CompletableFuture<HttpResponse<String>> get(String path) {
    assertThat(process.isAlive()).as("the controller runs; see target/lab/liberty.log").isTrue();
    return http.sendAsync(
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path)).build(),
        HttpResponse.BodyHandlers.ofString());
  }

  /** A kill. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
