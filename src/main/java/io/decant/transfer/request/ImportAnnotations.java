package io.decant.transfer.request;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.protocol.ImageSource;
import io.decant.reconcile.Reason;
import io.decant.security.grant.Permission;
import io.decant.transfer.model.RemoteImage;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Reads an import from a claim's annotations, under today's prefix or the original one. */
final class ImportAnnotations {
  private final PersistentVolumeClaim claim;

  ImportAnnotations(PersistentVolumeClaim claim) {
    this.claim = claim;
  }

  boolean present() {
    return Meta.has(claim, Annotations.IMPORT + "endpoint")
        || Meta.has(claim, Annotations.LEGACY_IMPORT + "endpoint")
        || Meta.has(claim, Annotations.IMPORT + "source");
  }

  /** Halts if the source or the pull method is unknown. */
  RemoteImage image() {
    String source = value("source").orElse("http").toLowerCase(Locale.ROOT);
    String pull = value("registryImportMethod").orElse("pod").toLowerCase(Locale.ROOT);
    if (!List.of("pod", "node").contains(pull)) {
      throw Reason.INVALID_REQUEST.halt(
          "The registryImportMethod \"" + pull + "\" must be pod or node.");
    }
    ImageSource.Kind kind =
        switch (source) {
          case "http" -> ImageSource.Kind.HTTP;
          case "s3" -> ImageSource.Kind.S3;
          case "gcs" -> ImageSource.Kind.GCS;
          case "registry" -> ImageSource.Kind.REGISTRY;
          case "none" -> ImageSource.Kind.BLANK;
          case "imageio", "vddk" -> throw RemoteImage.unsupported(source);
          default ->
              throw Reason.INVALID_REQUEST.halt(
                  "The import source \"" + source + "\" must be http, s3, gcs, registry or none.");
        };
    return as(kind)
        .withPull(
            value("registryImageArchitecture"),
            kind == ImageSource.Kind.REGISTRY && pull.equals("node"));
  }

  /** The Secrets that it names, even if the rest is wrong. */
  List<Permission> needs() {
    return as(ImageSource.Kind.HTTP).needs(Meta.namespace(claim));
  }

  private RemoteImage as(ImageSource.Kind kind) {
    return RemoteImage.plain(
            kind,
            value("endpoint").orElse(null),
            value("secretName").orElse(null),
            value("certConfigMap").orElse(null))
        .withRequest(
            numbered("extraHeaders"),
            numbered("secretExtraHeaders"),
            value("checksum"),
            value("insecureSkipVerify").map(Boolean::valueOf).orElse(false));
  }

  private Optional<String> value(String name) {
    return Meta.annotation(claim, Annotations.IMPORT + name)
        .or(() -> Meta.annotation(claim, Annotations.LEGACY_IMPORT + name));
  }

  /** The values of {@code name.0}, {@code name.1} and so on, in that order. */
  private List<String> numbered(String name) {
    return Meta.annotations(claim).keySet().stream()
        .filter(key -> key.startsWith(Annotations.IMPORT + name))
        .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
        .flatMap(key -> Meta.annotation(claim, key).stream())
        .toList();
  }
}
