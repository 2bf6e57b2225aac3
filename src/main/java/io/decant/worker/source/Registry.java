package io.decant.worker.source;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Json;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Checksum;
import io.decant.worker.io.Digest;
import io.decant.worker.io.Journal;
import io.decant.worker.io.Metered;
import io.decant.worker.io.TransparentWrapper;
import io.decant.worker.io.Verified;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import io.decant.worker.unwrap.ImageLayers;
import io.decant.worker.unwrap.Unwrapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A container disk or an OCI artifact in a registry. All that is named by a digest is checked
 * against it.
 */
public final class Registry implements Origin {
  private static final String MANIFEST_TYPES =
      "application/vnd.oci.image.index.v1+json, application/vnd.oci.image.manifest.v1+json,"
          + " application/vnd.docker.distribution.manifest.list.v2+json,"
          + " application/vnd.docker.distribution.manifest.v2+json";
  private static final int MAX_DOCUMENT_BYTES = 4 * Memory.MIB;
  private static final int MAX_INDEXES = 16;
  private static final int MAX_ARTIFACT_FILES = 64;
  private static final String TITLE = "org.opencontainers.image.title";
  private static final Set<String> IMAGE_CONFIGS =
      Set.of(
          "application/vnd.oci.image.config.v1+json",
          "application/vnd.docker.container.image.v1+json");
  private static final Pattern LABEL =
      Pattern.compile(
          "((?:[A-Z0-9]{1,30}_){0,4})KUBEVIRT_IO_([A-Z0-9](?:\\w{0,61}[A-Z0-9])?)=((?:\\p{Alnum}(?:[\\w.-]{0,61}\\p{Alnum})?)?)");

  /** Labels travel in the termination message, which holds 4 KiB. */
  private static final int MAX_LABEL_BYTES = 3000;

  private final ImageSource settings;
  private final Progress progress;
  private final Http http;
  private final ImageName image;
  private final Credentials login;
  private final String base;

  /** An index or an image's manifest. */
  private record Manifest(List<Blob> manifests, List<Blob> layers, @Nullable Blob config) {}

  private record Blob(
      String digest,
      @Nullable String mediaType,
      @Nullable Platform platform,
      Map<String, String> annotations) {
    String name() {
      return annotations.getOrDefault(TITLE, digest);
    }
  }

  private record Platform(@Nullable String architecture) {}

  private record Config(@Nullable String architecture, @Nullable Container config) {}

  private record Container(List<String> env, Map<String, String> labels) {}

  /** Asks an insecure registry whether it speaks TLS; otherwise it sends nothing yet. */
  public Registry(ImageSource settings, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    this.settings = settings;
    this.progress = progress;
    this.http = new Http(settings, retryPolicy, progress);
    this.image = ImageName.parse(settings.url());
    this.login = new RegistryLogin(http, settings, image);
    boolean plain =
        settings.insecure() && !http.answers(Urls.parse("https://" + image.host() + "/v2/"));
    this.base = (plain ? "http://" : "https://") + image.host() + "/v2/" + image.repository();
  }

  /** The digest, as {@code sha256:<hex>}, of the index or manifest that the name stands for now. */
  public String digest() throws IOException {
    return "sha256:" + Digest.of("sha256", document("/manifests/", image.reference()));
  }

  @Override
  public Opened open(Journal journal) throws IOException {
    Manifest manifest = manifest();
    Blob config = manifest.config();
    if (config == null) {
      throw Failure.unsupported(image + " has neither an OCI nor a Docker version 2 manifest");
    }
    if ((config.mediaType() != null && !IMAGE_CONFIGS.contains(config.mediaType()))
        || manifest.layers().stream().anyMatch(layer -> layer.annotations().containsKey(TITLE))) {
      return artifact(manifest.layers(), journal);
    }
    inspect(read("/blobs/", digestOf(config), Config.class));
    var layers = new ImageLayers();
    for (Blob layer : manifest.layers().reversed()) {
      Optional<ByteSource> disk =
          layers.hidesAll() ? Optional.empty() : layers.diskIn(open(layer, journal), journal);
      if (disk.isPresent()) {
        return new Opened(disk.get(), "", false);
      }
    }
    throw Failure.unsupported(
        image + " is not a container disk: it has no file in /disk that is a disk image");
  }

  /** Each layer of an artifact is a file as it was pushed, whatever its type says. */
  private Opened artifact(List<Blob> files, Journal journal) throws IOException {
    String member = Objects.requireNonNullElse(settings.member(), "").strip();
    for (Blob file : files) {
      if (file.name().equals(member)) {
        return new Opened(open(file, journal), "", true);
      }
    }
    if (files.size() > MAX_ARTIFACT_FILES) {
      throw Failure.overLimit(image + " has more than " + MAX_ARTIFACT_FILES + " files");
    }
    var disks = new ArrayList<Blob>();
    for (Blob file : files) {
      if (files.size() == 1 || couldHoldDisk(file)) {
        disks.add(file);
      }
    }
    if (disks.size() > 1) {
      throw Failure.severalDisks(image.toString(), disks.stream().map(Blob::name).toList());
    }
    if (disks.isEmpty()) {
      throw Failure.unsupported(
          image
              + " holds no disk image; its files are: "
              + files.stream().map(Blob::name).collect(Collectors.joining(", ")));
    }
    return new Opened(open(disks.getFirst(), journal), "", false);
  }

  private boolean couldHoldDisk(Blob file) throws IOException {
    try (ByteSource content = open(file, Journal.unused())) {
      return Unwrapper.couldHoldDisk(file.name(), content);
    }
  }

  private ByteSource open(Blob layer, Journal journal) throws IOException {
    Checksum digest = Checksum.parse(layer.digest());
    var blob = new HttpSource(http, request("/blobs/" + digest), true);
    journal.begin(blob.seekable() ? digest.toString() : "");
    var verified =
        new Verified(
            new Metered(ParallelRanges.over(blob), progress), digest, "a layer of " + image);
    // Without a version it resumes by the journal, which keeps the digest's state.
    return new TransparentWrapper(verified) {
      @Override
      public String version() {
        return "";
      }
    };
  }

  /** Goes through indexes. An entry that names the platform comes before one that names none. */
  private Manifest manifest() throws IOException {
    String wanted =
        architecture(
            Objects.requireNonNullElse(settings.architecture(), System.getProperty("os.arch")));
    var present = new TreeSet<String>();
    var pending = new ArrayDeque<>(List.of(image.reference()));
    for (int count = 0; !pending.isEmpty(); count++) {
      if (count == MAX_INDEXES) {
        throw Failure.overLimit(image + " has more than " + MAX_INDEXES + " nested indexes");
      }
      Manifest manifest = read("/manifests/", pending.removeFirst(), Manifest.class);
      if (manifest.manifests().isEmpty()) {
        return manifest;
      }
      for (Blob entry : manifest.manifests().reversed()) {
        if (architectureOf(entry).isEmpty()) {
          pending.addFirst(digestOf(entry));
        }
      }
      for (Blob entry : manifest.manifests().reversed()) {
        if (architectureOf(entry).equals(wanted)) {
          pending.addFirst(digestOf(entry));
        }
        present.add(architectureOf(entry));
      }
    }
    // An attestation's platform is "unknown".
    present.removeAll(Set.of("", "unknown"));
    throw noPlatform(wanted, String.join(", ", present));
  }

  private static String architectureOf(Blob entry) {
    Platform platform = entry.platform();
    return platform == null
        ? ""
        : architecture(Objects.requireNonNullElse(platform.architecture(), ""));
  }

  private static String architecture(String name) {
    return name.strip()
        .toLowerCase(Locale.ROOT)
        .replace("aarch64", "arm64")
        .replace("x86_64", "amd64");
  }

  private Failure noPlatform(String wanted, String present) {
    return Failure.permanent(
        "PlatformNotFound",
        "%s has no image for %s, only for: %s".formatted(image, wanted, present));
  }

  private void inspect(Config config) throws Failure {
    String wanted = settings.architecture();
    if (wanted != null
        && config.architecture() != null
        && !architecture(wanted).equals(config.architecture())) {
      throw noPlatform(architecture(wanted), config.architecture());
    }
    Container container =
        Objects.requireNonNullElse(config.config(), new Container(List.of(), Map.of()));
    if (container.labels().containsKey("containers.bootc")
        || container.labels().containsKey("ostree.bootable")) {
      throw Failure.unsupported(image + " is a bootc image, not a container disk");
    }
    progress.labels(labels(container.env()));
  }

  /** {@code A_KUBEVIRT_IO_B_C=v} becomes {@code a.kubevirt.io/b-c=v}, if that is a valid label. */
  static Map<String, String> labels(List<String> environment) {
    var labels = new TreeMap<String, String>();
    int bytes = 0;
    for (String variable : environment) {
      Matcher label = LABEL.matcher(variable);
      if (label.matches() && bytes + variable.length() < MAX_LABEL_BYTES) {
        bytes += variable.length() + 6;
        String key =
            label.group(1).replace('_', '.') + "kubevirt.io/" + label.group(2).replace('_', '-');
        labels.put(key.toLowerCase(Locale.ROOT), label.group(3));
      }
    }
    return labels;
  }

  private static String digestOf(Blob blob) throws Failure {
    return Checksum.parse(blob.digest()).toString();
  }

  private <T extends Record> T read(String kind, String reference, Class<T> type)
      throws IOException {
    try {
      return Json.read(new String(document(kind, reference), StandardCharsets.UTF_8), type);
    } catch (IllegalArgumentException e) {
      throw Failure.unsupported(
          "%s has a manifest or configuration that cannot be read: %s"
              .formatted(image, e.getMessage()));
    }
  }

  private byte[] document(String kind, String reference) throws IOException {
    byte[] bytes =
        http.document(
            request(kind + reference).with("Accept", MANIFEST_TYPES + ", */*"), MAX_DOCUMENT_BYTES);
    if (reference.contains(":")) {
      Checksum expected = Checksum.parse(reference);
      expected.verify("the metadata of " + image, Digest.of(expected.algorithm(), bytes));
    }
    return bytes;
  }

  private Http.Request request(String path) throws Failure {
    return new Http.Request(Urls.parse(base + path), Map.of(), login);
  }
}
