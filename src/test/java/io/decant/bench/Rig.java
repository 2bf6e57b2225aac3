package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Labels;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Shell;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Watch;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the cases share: the corpus, its server, and the ways of timing and checking. */
final class Rig implements AutoCloseable {
  /** Whether workers get the CPU limit of KubeVirt's importer. */
  final boolean limited;

  private final Path corpus = Path.of(System.getenv("DECANT_CORPUS"));
  private final Nginx server = new Nginx(corpus);
  private final Map<String, String> checksums = new HashMap<>();
  private final Set<String> workerLimits = ConcurrentHashMap.newKeySet();
  private final Watch workers =
      Cluster.watch(
          Cluster.admin().pods().inAnyNamespace().withLabel(Labels.OWNED_BY), this::noteLimits);

  Rig(boolean limited) {
    this.limited = limited;
  }

  Sandbox newSandbox() {
    var sandbox = new Sandbox();
    if (limited) {
      sandbox.create(
          "---\n{apiVersion: v1, kind: LimitRange, metadata: {name: cpu}, spec: {limits: [{type: Container, min: {cpu: 1m}}]}}");
    }
    return sandbox;
  }

  /** Writes the file if need be, and reads it once, so that every reader finds it in memory. */
  Path file(String name) {
    Host.run(Path.of("."), "scripts/corpus \"$1\" \"$2\"", corpus.toString(), name);
    Host.run(corpus, "tar -cSf - \"$1\" | wc -c", name);
    return corpus.resolve(name);
  }

  String url(String name) {
    return server.url(file(name).getFileName().toString());
  }

  Nginx server() {
    return server;
  }

  /** Times a script that reads the corpus's file {@code $1} and writes to {@code $2}. */
  Row.Yardstick yardstick(String name, String script, String input) {
    String output = "yardstick.out";
    String path = file(input).toString();
    try {
      return new Row.Yardstick(name, time(() -> Host.run(corpus, script, path, output)));
    } finally {
      Host.run(corpus, "rm -rf \"$1\"", output);
    }
  }

  /** In seconds, after earlier writes have reached the disk. */
  static double time(Runnable work) {
    Host.run(Path.of("."), "sync");
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e9;
  }

  /** Fails unless every claim's disk begins with the bytes of the corpus's raw file. */
  void check(String rawFile, Claim... claims) {
    String expected =
        checksums.computeIfAbsent(rawFile, _ -> Host.run(corpus, "cksum <\"$1\"", rawFile));
    long bytes = corpus.resolve(rawFile).toFile().length();
    Map<String, List<Claim>> byNode =
        Stream.of(claims)
            .collect(
                Collectors.groupingBy(
                    claim -> String.valueOf(claim.awaitBound().getSpec().getNodeAffinity())));
    for (List<Claim> together : byNode.values()) {
      String script =
          together.stream()
              .map(claim -> Transfers.checksumScript(claim, bytes, "cksum"))
              .collect(Collectors.joining("\n"));
      Shell shell =
          together.getFirst().sandbox().shell().mountReadOnly(together.toArray(Claim[]::new));
      assertThat(shell.run(script).lines()).hasSameSizeAs(together).containsOnly(expected);
    }
  }

  String workerLimits() {
    return workerLimits.isEmpty() ? "none ran" : String.join("; ", workerLimits);
  }

  private void noteLimits(Pod worker) {
    workerLimits.add(
        new TreeMap<>(worker.getSpec().getContainers().getFirst().getResources().getLimits())
            .toString());
  }

  @Override
  public void close() {
    workers.close();
    server.close();
  }
}
