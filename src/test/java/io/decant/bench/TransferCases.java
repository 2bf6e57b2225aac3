package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.bench.Row.Yardstick;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Imports and copy clones, each timed from creating its claim until that says Succeeded. */
final class TransferCases {
  private static final String SPARSE_COPY = "cp --sparse=always \"$1\" \"$2\"; sync \"$2\"";
  private static final String SPARSE_COPY_NAME = "cp --sparse=always";
  private static final int AT_ONCE = 20;

  private TransferCases() {}

  static List<Case> all() {
    return List.of(
        importCase(
            "import-zlib-qcow2",
            "os.zlib.qcow2",
            1.0,
            "qemu-img convert",
            "qemu-img convert -O raw \"$1\" \"$2\"; sync \"$2\""),
        importCase(
            "import-qcow2", "os.qcow2", 2.3, SPARSE_COPY_NAME, SPARSE_COPY.replace("$1", "os.raw")),
        importCase(
            "import-zst",
            "os.raw.zst",
            1.7,
            "zstd -d --sparse",
            "zstd -qd --sparse \"$1\" -o \"$2\"; sync \"$2\""),
        importCase("import-gz", "os.raw.gz", 0.45, "gzip -dc", "gzip -dc \"$1\" >/dev/null"),
        importCase(
            "import-xz", "os.raw.xz", 2.5, "xz -T2 -dc", "xz -T2 -dc \"$1\" >\"$2\"; sync \"$2\""),
        new Case("import-https", TransferCases::importByHttps),
        new Case("import-small", TransferCases::importSmall),
        new Case("import-resume", (rig, sandbox) -> resume(rig, sandbox, "os.zlib.qcow2")),
        new Case("import-resume-gz", (rig, sandbox) -> resume(rig, sandbox, "os.raw.gz")),
        new Case("import-resume-xz", (rig, sandbox) -> resume(rig, sandbox, "os.raw.xz")),
        copyCase("copy-one-node", "Copy clone, one node", false, Cluster::nodeA, 2.2, 2.2),
        copyCase("copy-two-nodes", "Copy clone, two nodes", false, Cluster::nodeB, 3.2, 2),
        copyCase("copy-block", "Copy clone, Block, two nodes", true, Cluster::nodeB, 4, 4),
        new Case("copy-tree", TransferCases::copyTree),
        new Case("copy-twenty", TransferCases::copyTwenty));
  }

  private static Case importCase(
      String name, String file, double target, String tool, String script) {
    return new Case(
        name,
        (rig, sandbox) -> {
          rig.file("os.raw");
          Claim.Builder request =
              Transfers.importing(large(sandbox, "disk", false).on(Cluster.nodeA()), rig.url(file));
          return List.of(
              Rounds.race(
                  "Import " + file,
                  last -> round(rig, sandbox, request, last),
                  tool,
                  _ -> rig.yardstick(tool, script, file).seconds(),
                  target));
        });
  }

  private static List<Row> importByHttps(Rig rig, Sandbox sandbox) {
    String file = "os.zlib.qcow2";
    Path folder = rig.file(file).getParent();
    String url = rig.server().httpsUrl(file);
    String authority = rig.server().certificate().toString();
    sandbox.create(
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName("ca")
            .endMetadata()
            .addToData("ca.crt", Host.run(folder, "cat \"$1\"", authority))
            .build());
    Claim.Builder request =
        Transfers.importing(large(sandbox, "disk", false).on(Cluster.nodeA()), url)
            .annotate(Annotations.IMPORT + "certConfigMap", "ca")
            .annotate(
                Annotations.IMPORT + "checksum",
                "sha256:" + Host.run(folder, "openssl sha256 -r \"$1\" | cut -c-64", file));
    String script =
        """
        mkdir "$2"; cd "$2"; curl -sSf --noproxy '*' --cacert %s -o file %s
        openssl sha256 file; qemu-img convert -O raw file disk; sync disk
        """
            .formatted(authority, url);
    String tools = "curl, openssl, qemu-img";
    return List.of(
        Rounds.race(
            "Import it by HTTPS, with SHA-256",
            last -> round(rig, sandbox, request, last),
            tools,
            _ -> rig.yardstick(tools, script, file).seconds(),
            rig.limited ? 1.0 : 0.6));
  }

  private static Case copyCase(
      String name,
      String what,
      boolean block,
      Supplier<String> node,
      double target,
      double unlimitedTarget) {
    return new Case(
        name,
        (rig, sandbox) -> {
          Claim source = imported(large(sandbox, "source", block), rig.url("os.qcow2"));
          Claim.Builder request =
              Transfers.copying(large(sandbox, "disk", block).on(node.get()), source);
          return List.of(
              Rounds.race(
                  what,
                  last -> round(rig, sandbox, request, last),
                  SPARSE_COPY_NAME,
                  _ -> rig.yardstick(SPARSE_COPY_NAME, SPARSE_COPY, "os.raw").seconds(),
                  rig.limited ? target : unlimitedTarget));
        });
  }

  /** Fills the claim {@code disk}, and deletes it with its storage. */
  static double round(Rig rig, Sandbox sandbox, Claim.Builder request, boolean checked) {
    int others = sandbox.volumes().size();
    double seconds =
        checked
            ? timeAndCheck(rig, request, "os.raw")
            : Rig.time(() -> Transfers.follow(request.create()));
    new Claim(sandbox, "disk", false).delete();
    Await.until("its volume to go", () -> sandbox.volumes().size() == others);
    return seconds;
  }

  private static List<Row> importSmall(Rig rig, Sandbox sandbox) {
    Claim.Builder request =
        Transfers.importing(sandbox.claim("disk").on(Cluster.nodeA()), rig.url("small.raw"));
    Yardstick pod = noOpPods(sandbox, 1);
    return List.of(
        Row.relative(
            "Import small.raw (16 MiB)", timeAndCheck(rig, request, "small.raw"), pod, 1.5));
  }

  private static List<Row> copyTwenty(Rig rig, Sandbox sandbox) {
    Claim source = imported(sandbox.claim("source"), rig.url("small.raw"));
    Yardstick pods = noOpPods(sandbox, AT_ONCE);
    List<Claim> copies = new ArrayList<>();
    double seconds =
        Rig.time(
            () -> {
              for (int number = 0; number < AT_ONCE; number++) {
                copies.add(Transfers.copying(sandbox.claim("copy-" + number), source).create());
              }
              copies.forEach(Transfers::follow);
            });
    rig.check("small.raw", copies.toArray(Claim[]::new));
    return List.of(Row.relative(AT_ONCE + " copy clones of it at once", seconds, pods, 2.5));
  }

  private static List<Row> copyTree(Rig rig, Sandbox sandbox) {
    Claim source = sandbox.claim("source").size("4Gi").on(Cluster.nodeA()).create();
    sandbox
        .shell()
        .mount(source)
        .run(
            "mkdir /mnt/source/tree; wget -qO- "
                + rig.url("tree.tar")
                + " | tar -x -C /mnt/source/tree");
    Yardstick local = rig.yardstick("cp -a", "cp -a \"$1\" \"$2\"; sync -f \"$2\"", "tree");
    Claim.Builder request =
        Transfers.copying(sandbox.claim("copy").size("4Gi").on(Cluster.nodeB()), source);
    var copy = new Claim(sandbox, "copy", false);
    double seconds = Rig.time(() -> Transfers.follow(request.create()));
    assertThat(treeChecksum(copy)).isEqualTo(treeChecksum(source));
    return List.of(Row.relative("Copy clone of a file tree, two nodes", seconds, local, 3));
  }

  /** Over every name, type and link target, and every file's content. */
  private static String treeChecksum(Claim claim) {
    String script =
        """
        cd /mnt/%s/tree
        { find . -print0 | xargs -0 stat -c '%%N %%F'; find . -type f -print0 | xargs -0 cksum; } >/tmp/list
        sort /tmp/list | cksum
        """
            .formatted(claim.name());
    return claim.sandbox().shell().mountReadOnly(claim).run(script);
  }

  private static List<Row> resume(Rig rig, Sandbox sandbox, String file) {
    Path image = rig.file(file);
    long size = image.toFile().length();
    try (var counting = new FileServer()) {
      Claim claim =
          Transfers.importing(
                  large(sandbox, "disk", false).on(Cluster.nodeA()), counting.serve("image", image))
              .create();
      Await.until("half of the file", () -> counting.bytesServed() > size / 2);
      Cluster.admin().resource(sandbox.pods().getFirst()).withGracePeriod(0).delete();
      if (Transfers.succeeded(claim.get()) || counting.bytesServed() >= size) {
        throw new AssertionError("The import ended before its worker could be killed.");
      }
      rig.check("os.raw", Transfers.follow(claim));
      return List.of(
          Row.absolute(
              "Bytes served, worker killed half-way through " + file,
              counting.bytesServed() / (double) size,
              1.2,
              "x"));
    }
  }

  private static Yardstick noOpPods(Sandbox sandbox, int count) {
    double seconds =
        Rig.time(
            () ->
                IntStream.range(0, count)
                    .mapToObj(_ -> sandbox.shell().submit("true"))
                    .toList()
                    .forEach(
                        pod ->
                            Cluster.admin()
                                .resource(pod)
                                .waitUntilCondition(
                                    now -> Pods.phase(now).equals(Pods.SUCCEEDED),
                                    5,
                                    TimeUnit.MINUTES)));
    return new Yardstick(count == 1 ? "a no-op pod" : count + " no-op pods", seconds);
  }

  private static double timeAndCheck(Rig rig, Claim.Builder request, String rawFile) {
    List<Claim> filled = new ArrayList<>();
    double seconds = Rig.time(() -> filled.add(Transfers.follow(request.create())));
    rig.check(rawFile, filled.getFirst());
    return seconds;
  }

  /** Waits for the worker to go too, since a copy would. */
  static Claim imported(Claim.Builder claim, String url) {
    Claim source = Transfers.follow(Transfers.importing(claim.on(Cluster.nodeA()), url).create());
    Await.until("the worker to go", () -> source.sandbox().pods().isEmpty());
    return source;
  }

  /** Fits the corpus's 8 GiB disk. */
  static Claim.Builder large(Sandbox sandbox, String name, boolean block) {
    return block ? sandbox.claim(name).block().size("8Gi") : sandbox.claim(name).size("8700Mi");
  }
}
