package io.decant.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.NodeAgent;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applies every example, with only its image server and namespace changed. */
@OnCluster
class ExamplesClusterTest {
  private static final Path EXAMPLES = Path.of("examples");

  @Test
  void everyExampleAppliesAndTheImportsAndClonesAreFilled(
      Sandbox sandbox, FileServer server, @TempDir Path folder) throws IOException {
    Disk disk = new Disk(13);
    String url = server.serve("disk", disk.qcow2(folder));
    try (Stream<Path> files = Files.list(EXAMPLES)) {
      for (Path example : files.toList()) {
        String name = example.getFileName().toString();
        Files.writeString(
            folder.resolve(name),
            Files.readString(example)
                .replace("https://images.example.com/debian.qcow2", url)
                .replace("namespace: default", "namespace: " + sandbox.namespace())
                .replace("storage: 4Gi", "storage: 64Mi"));
        // The others wait for a client or a registry, which their own tests provide.
        String dryRun = name.matches("(import|clone)-.*") ? "none" : "server";
        assertThat(
                Host.run(
                    folder,
                    "kubectl -n $1 apply --dry-run=$2 -f $3 2>&1",
                    sandbox.namespace(),
                    dryRun,
                    name))
            .contains("created")
            .doesNotContain("Warning");
      }
    }

    new Dv(sandbox, "vm-root").awaitFilled();
    Map<String, List<Claim>> byNode =
        Stream.of("annotated", "debian", "populated", "cloned", "vm-root")
            .map(name -> Transfers.follow(new Dv(sandbox, name).claim()))
            .collect(Collectors.groupingBy(claim -> NodeAgent.of(claim.awaitBound()).node()));
    byNode.values().forEach(claims -> disk.assertIn(claims.toArray(Claim[]::new)));
  }
}
