package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Shell;
import java.nio.file.Path;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** This machine's fio, with its libraries, in a running pod. */
final class Fio {
  /** Operations per second, and the slowest one's time. */
  record Result(double iops, double longestMillis) {}

  private static final String PACK =
      """
      mkdir fio; cp $(command -v fio) $(ldd $(command -v fio) | grep -o '/[^ ]*') fio; tar -cf fio.tar fio
      """;

  private final Shell.Session pod;

  Fio(Shell.Session pod) {
    this.pod = pod;
    Path folder = Path.of(Host.run(Path.of("."), "mktemp -d"));
    try (var server = new FileServer()) {
      Host.run(folder, PACK);
      pod.run("wget -qO- \"$1\" | tar -xC /tmp", server.serve("fio", folder.resolve("fio.tar")));
    } finally {
      Host.run(Path.of("."), "rm -r \"$1\"", folder.toString());
    }
  }

  /** With direct I/O, so that the pod's page cache is not what is measured. */
  Result run(String file, String options) {
    String report =
        pod.run(
            "/tmp/fio/ld-linux* --library-path /tmp/fio /tmp/fio/fio --name=job --filename=$1"
                + " --direct=1 --ioengine=libaio --output-format=json --output=/tmp/report $2 >/dev/null 2>&1; cat /tmp/report",
            file,
            options);
    JsonNode job =
        JsonMapper.shared().readTree(report.substring(report.indexOf('{'))).path("jobs").path(0);
    assertThat(job.path("error").asInt()).as("fio's error").isZero();
    JsonNode side = job.path(options.contains("read") ? "read" : "write");
    return new Result(
        side.path("iops").asDouble(), side.path("lat_ns").path("max").asDouble() / 1e6);
  }
}
