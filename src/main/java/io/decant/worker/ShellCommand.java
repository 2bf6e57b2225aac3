package io.decant.worker;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import io.decant.worker.os.Directory;
import io.decant.worker.os.Names;
import io.decant.worker.sink.Disk;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The worker for people: an import from a URL or a file into a file, with no cluster. */
@Command(
    name = "decant-worker",
    sortOptions = false,
    abbreviateSynopsis = true,
    usageHelpWidth = 100,
    description =
        "Converts a disk image to a raw disk, as an import in a cluster would. Without a TARGET, shows the image's format and size.",
    footer =
        "%nProxies are taken from http_proxy, https_proxy and no_proxy. An interrupted import resumes when it is run again.",
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {" 0:success", " 1:failure", " 2:wrong usage", "75:a fault that may pass"})
final class ShellCommand implements Callable<Integer> {
  private static final String TRANSFER = "shell";

  @Parameters(
      index = "0",
      paramLabel = "SOURCE",
      description = "a file, - for standard input, or an http(s)://, s3://, gs:// or docker:// URL")
  private String source = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "TARGET",
      description = "a file or block device; with --archive, a directory")
  private @Nullable Path target;

  @Option(names = "--archive", description = "unpack a tar archive instead of converting a disk")
  private boolean archive;

  @Option(
      names = "--preserve-ownership",
      description = "with --archive, as root: keep the files' owners")
  private boolean preserveOwnership;

  @Option(names = "--replace", description = "overwrite what TARGET holds")
  private boolean replace;

  @Option(
      names = "--checksum",
      paramLabel = "ALGORITHM:HEX",
      description = "md5, sha1, sha256 or sha512 of the bytes as downloaded")
  private @Nullable String checksum;

  @Option(
      names = "--member",
      paramLabel = "NAME",
      description = "the disk to take from an archive that holds several")
  private @Nullable String member;

  @Option(
      names = "--architecture",
      paramLabel = "NAME",
      description = "the image to take from a registry's index")
  private @Nullable String architecture;

  @Option(
      names = "--kind",
      paramLabel = "KIND",
      description = "s3 or gcs, for such a store behind an http(s):// URL")
  private ImageSource.@Nullable Kind kind;

  @Option(
      names = "--credentials",
      paramLabel = "DIR",
      description = "a directory with one file for each key of the Secret")
  private @Nullable String credentials;

  @Option(names = "--header", paramLabel = "'NAME: VALUE'", description = "an extra HTTP header")
  private String[] headers = {};

  @Option(
      names = "--ca",
      paramLabel = "DIR",
      description = "a directory of PEM certificates to trust as well")
  private String[] caDirs = {};

  @Option(names = "--insecure", description = "do not verify TLS; let a registry use plain HTTP")
  private boolean insecure;

  private final Worker worker;

  private ShellCommand(Worker worker) {
    this.worker = worker;
  }

  /** Returns the exit status. */
  static int run(Worker worker, String... arguments) {
    var line =
        new CommandLine(new ShellCommand(worker))
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExpandAtFiles(false);
    line.getCommandSpec()
        .addOption(
            CommandLine.Model.OptionSpec.builder("-h", "--help")
                .usageHelp(true)
                .description("show this help")
                .build());
    return line.execute(arguments);
  }

  @Override
  public Integer call() {
    Path into = target;
    var layers = new ArrayList<String>();
    Report report;
    try (var _ = new ProgressBar(worker.progress())) {
      report =
          worker.attempt(
              into == null
                  ? () -> layers.addAll(worker.importer(imageSource()).measure())
                  : () -> fill(into));
    }
    if (report.state() != Report.State.SUCCEEDED) {
      System.err.println("decant-worker: " + report.reason() + ": " + report.message());
    } else if (!report.reason().isEmpty()) {
      System.err.println("decant-worker: warning: " + report.reason() + ": " + report.message());
    } else if (into == null) {
      System.out.println(
          "format: " + String.join(" > ", layers) + "\nvirtual size: " + report.virtualSize());
    }
    return Main.exitStatus(report);
  }

  private void fill(Path into) throws IOException {
    Importer importer = worker.importer(imageSource());
    if (archive) {
      importer.unpack(volume(Files.createDirectories(into), false), preserveOwnership);
    } else if (Files.exists(into) && !Files.isRegularFile(into)) {
      try (Disk device = Disk.forClone(volume(into, true))) {
        importer.fill(device);
      }
    } else if (Files.exists(into) && !replace) {
      throw Failure.notEmpty(into + " exists; --replace overwrites it");
    } else {
      fillFile(importer, into);
    }
  }

  /** A directory beside the file stands in for a volume, and stays only if it is worth resuming. */
  private void fillFile(Importer importer, Path file) throws IOException {
    Path work =
        Files.createDirectories(
            file.toAbsolutePath().resolveSibling("." + file.getFileName() + ".decant"));
    boolean resumable = false;
    try (Directory parent = Directory.at(work.resolve("..").toString())) {
      try (Disk disk = unfilledDisk(work)) {
        try {
          importer.fill(disk);
        } catch (IOException e) {
          resumable = Failure.of(e).state() == Report.State.RETRY && disk.stored().position() > 0;
          throw e;
        }
        Files.move(work.resolve(Volume.DISK_FILE), file, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        if (!resumable) {
          parent.remove(Names.raw(String.valueOf(work.getFileName())));
        }
      }
      parent.sync();
    }
  }

  /** A receipt does not say from which source an earlier run finished, so its disk is dropped. */
  private Disk unfilledDisk(Path work) throws IOException {
    Disk disk = Disk.forClone(volume(work, false));
    if (!disk.isFilled()) {
      return disk;
    }
    disk.close();
    Files.delete(work.resolve(Volume.DISK_FILE));
    return Disk.forClone(volume(work, false));
  }

  /** A disk's checkpoint names its source. An archive never resumes, so each run is an attempt. */
  private Target volume(Path path, boolean block) {
    return new Target(
        new Volume(path.toString(), block),
        archive ? TRANSFER + "-" + UUID.randomUUID() : TRANSFER,
        TRANSFER,
        replace,
        0,
        0,
        0,
        false);
  }

  private ImageSource imageSource() {
    return new ImageSource(
        kind == null ? kindOf(source) : kind,
        source,
        credentials,
        List.of(headers),
        List.of(),
        List.of(caDirs),
        insecure,
        checksum,
        architecture,
        member,
        new ImageSource.Proxy(
            variable("http_proxy"), variable("https_proxy"), variable("no_proxy")));
  }

  private static ImageSource.Kind kindOf(String source) {
    int end = source.indexOf("://");
    return switch (source.substring(0, Math.max(0, end)).strip().toLowerCase(Locale.ROOT)) {
      case "" -> ImageSource.Kind.FILE;
      case "s3" -> ImageSource.Kind.S3;
      case "gs" -> ImageSource.Kind.GCS;
      case "docker" -> ImageSource.Kind.REGISTRY;
      default -> ImageSource.Kind.HTTP;
    };
  }

  private static @Nullable String variable(String name) {
    String value = System.getenv(name);
    return value == null ? System.getenv(name.toUpperCase(Locale.ROOT)) : value;
  }
}
