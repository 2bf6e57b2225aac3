package io.decant.demo;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** {@code ./dev demo}: imports a disk on one node, clones it to another, and compares the bytes. */
public final class Demo {
  private static final int BAR = 30;

  private final Sandbox sandbox;
  private final Path folder;
  private final long diskBytes;
  private String shown = "";

  private Demo(Sandbox sandbox, Path folder) throws IOException {
    this.sandbox = sandbox;
    this.folder = folder;
    this.diskBytes = Files.size(folder.resolve("expected.raw"));
  }

  /** The one argument is the folder that scripts/demo-disk filled. */
  public static void main(String[] arguments) throws IOException {
    int status = 0;
    try (var sandbox = new Sandbox();
        var files = new FileServer()) {
      Path folder = Path.of(arguments[0]);
      new Demo(sandbox, folder).run(files.serve("image", folder.resolve("image")));
    } catch (AssertionError failure) {
      System.err.println("\nThe demo failed: " + failure.getMessage());
      status = 1;
    }
    System.exit(status);
  }

  private void run(String url) {
    String first = Cluster.nodeA();
    String second = Cluster.nodeB();
    Claim golden =
        fill(
            "Import a disk of " + Sizes.human(diskBytes) + " on " + first,
            Transfers.importing(claim("golden", first), url));
    Claim copy = fill("Clone it to " + second, Transfers.copying(claim("copy", second), golden));

    System.out.printf("%nCompare the bytes (BLAKE2), from inside a pod on each node%n");
    String expected = Host.run(folder, "b2sum -l 256 <expected.raw");
    System.out.printf("    %-20s %s%n", "qemu-img convert", digits(expected));
    for (Claim claim : List.of(golden, copy)) {
      String actual =
          sandbox
              .shell()
              .mountReadOnly(claim)
              .run(Transfers.checksumScript(claim, diskBytes, "b2sum -l 256"));
      System.out.printf("    %-20s %s%n", "claim " + claim.name(), digits(actual));
      if (!actual.equals(expected)) {
        throw new AssertionError("The claim " + claim.name() + " holds other bytes.");
      }
    }
    System.out.printf("%nThe bytes are equal. Cleaning up.%n");
    golden.delete();
    copy.delete();
  }

  private Claim.Builder claim(String name, String node) {
    long bytes = Sizes.roundUpToMib(Sizes.required(diskBytes, 0.1));
    return sandbox.claim(name).storageClass("decant").size(bytes / Sizes.MIB + "Mi").on(node);
  }

  private Claim fill(String title, Claim.Builder request) {
    System.out.printf("%n%s, with a claim annotated%n", title);
    new TreeMap<>(Meta.annotations(request.build()))
        .forEach((key, value) -> System.out.printf("    %s: %s%n", key, value));
    long start = System.nanoTime();
    Claim claim = Transfers.follow(request.create(), this::show);
    System.out.printf(
        "%s    done in %.1f s%n", onTerminal() ? "\n" : "", (System.nanoTime() - start) / 1e9);
    return claim;
  }

  private void show(PersistentVolumeClaim claim) {
    double percent =
        Meta.annotation(claim, Annotations.PROGRESS)
            .filter(text -> text.endsWith("%"))
            .map(text -> Double.valueOf(text.replace("%", "")))
            .orElse(0.0);
    int filled = (int) (percent * BAR / 100);
    String line =
        "    [%s%s] %5.1f%%  %s  %s"
            .formatted(
                "#".repeat(filled),
                " ".repeat(BAR - filled),
                percent,
                Meta.annotation(claim, Annotations.REASON).orElse(""),
                Meta.number(claim, Annotations.BYTES_PER_SECOND)
                    .map(rate -> Sizes.human(rate) + "/s")
                    .orElse(""));
    if (!line.equals(shown)) {
      shown = line;
      System.out.print(onTerminal() ? "\r" + line + "\033[K" : line + "\n");
    }
  }

  private static boolean onTerminal() {
    return Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  }

  private static String digits(String checksum) {
    return checksum.substring(0, checksum.indexOf(' '));
  }
}
