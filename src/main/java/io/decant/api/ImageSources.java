package io.decant.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The fields that name an image, which a DataVolume and a VolumeImportSource share. */
public interface ImageSources extends Open {
  String PRESENT =
      "has(self.http), has(self.s3), has(self.gcs), has(self.registry), has(self.blank),"
          + " has(self.imageio), has(self.vddk)";
  String CONTENT_TYPE = "^(kubevirt|archive)$";
  String CONTENT_HELP = "kubevirt for a disk image, the default; archive for a tar to unpack.";

  String ARCHIVE_RULE =
      "!has(self.contentType) || self.contentType != 'archive' || !has(self.source)"
          + " || !(has(self.source.blank) || has(self.source.registry))";
  String ARCHIVE_MESSAGE = "remove contentType archive: blank and registry sources give a disk";

  @JsonPropertyDescription("A file on a web server.")
  @Nullable Http http();

  @JsonPropertyDescription("An object in S3 or a compatible store.")
  @Nullable S3 s3();

  @JsonPropertyDescription("An object in Google Cloud Storage.")
  @Nullable Gcs gcs();

  @JsonPropertyDescription("A container disk in a registry.")
  @Nullable Registry registry();

  @JsonPropertyDescription("An empty disk.")
  @Nullable Empty blank();

  @JsonPropertyDescription("An oVirt disk. Not supported.")
  @Nullable Empty imageio();

  @JsonPropertyDescription("A VMware disk. Not supported.")
  @Nullable Empty vddk();

  record Http(
      @JsonPropertyDescription("An http or https URL.")
          @Required
          @ValidationRule(
              value = "self.matches('^\\\\s*(?i:https?)://[^/\\\\s]')",
              message = "start the url with http:// or https:// and a host")
          @Size(max = 16384)
          String url,
      @JsonPropertyDescription("A Secret with accessKeyId and secretKey, for basic authentication.")
          @Nullable String secretRef,
      @JsonPropertyDescription("A ConfigMap of further certificates to trust.")
          @Nullable String certConfigMap,
      @JsonPropertyDescription("Request headers, each written Name: value.")
          @Nullable List<String> extraHeaders,
      @JsonPropertyDescription("Secrets in which each value is one request header.")
          @Nullable List<String> secretExtraHeaders,
      @JsonPropertyDescription(
              "md5, sha1, sha256 or sha512, a colon, and the digest of the file as served.")
          @Nullable String checksum,
      @JsonPropertyDescription("Whether to accept any server certificate.")
          @Nullable Boolean insecureSkipVerify)
      implements Open {}

  record S3(
      @JsonPropertyDescription("http(s)://host/bucket/key.") @Required String url,
      @JsonPropertyDescription("A Secret with accessKeyId, secretKey and optionally sessionToken.")
          @Nullable String secretRef,
      @JsonPropertyDescription("A ConfigMap of further certificates to trust.")
          @Nullable String certConfigMap)
      implements Open {}

  record Gcs(
      @JsonPropertyDescription("gs://bucket/key, or an http(s) URL.") @Required String url,
      @JsonPropertyDescription("A Secret with a service account key as credentials.json.")
          @Nullable String secretRef)
      implements Open {}

  record Registry(
      @JsonPropertyDescription("docker://host/name:tag, or the same with a digest.")
          @Nullable String url,
      @JsonPropertyDescription("An OpenShift image stream. Not supported.")
          @Nullable String imageStream,
      @JsonPropertyDescription(
              "pod, the default, or node to pull through the node's container runtime.")
          @Pattern("^(pod|node)$")
          @Nullable String pullMethod,
      @JsonPropertyDescription("A dockerconfigjson Secret, or one with accessKeyId and secretKey.")
          @Nullable String secretRef,
      @JsonPropertyDescription("A ConfigMap of further certificates to trust.")
          @Nullable String certConfigMap,
      @JsonPropertyDescription("Which image of a multi-architecture index.")
          @Nullable Platform platform)
      implements Open {}

  record Platform(
      @JsonPropertyDescription("Such as amd64 or arm64; the node's own by default.")
          @Nullable String architecture)
      implements Open {}

  /** A source of which only the presence is read. */
  record Empty() implements Open {}
}
