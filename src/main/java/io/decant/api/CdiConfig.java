package io.decant.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Singular;
import io.fabric8.kubernetes.model.annotation.Version;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The settings in force, published for clients such as KubeVirt. */
@Group(Cdi.GROUP)
@Version(Cdi.VERSION)
@Kind("CDIConfig")
@Singular("cdiconfig")
@Plural("cdiconfigs")
@JsonClassDescription("The settings in force. There is one, named config.")
public final class CdiConfig extends CustomResource<CdiConfig.Spec, CdiConfig.Status> {
  public static final String NAME = "config";

  public record Spec(
      @JsonPropertyDescription("The proxy that imports use.") @Nullable ImportProxy importProxy,
      @JsonPropertyDescription("Requests and limits of worker pods.")
          @Nullable Resources podResourceRequirements,
      @JsonPropertyDescription(
              "Decant reads HonorWaitForFirstConsumer and DataVolumeClaimAdoption.")
          @Nullable List<String> featureGates,
      @JsonPropertyDescription("The share of a Filesystem volume that a disk cannot use.")
          @Nullable Overhead filesystemOverhead,
      @JsonPropertyDescription(
              "Whether disks are fully allocated unless their request says otherwise.")
          @Nullable Boolean preallocation,
      @JsonPropertyDescription(
              "Registries, as host or host:port, that are reached without verified TLS.")
          @Nullable List<String> insecureRegistries,
      @JsonPropertyDescription(
              "Pull secrets for the worker image, by their name in each worker's namespace.")
          @Nullable List<SecretName> imagePullSecrets,
      @JsonPropertyDescription("How much workers log, from 1 to 3.") @Nullable Long logVerbosity,
      @JsonPropertyDescription("The address at which clients reach the upload proxy.")
          @Nullable String uploadProxyURLOverride)
      implements Open {
    public static final Spec EMPTY = new Spec(null, null, null, null, null, null, null, null, null);
  }

  public record Status(
      @JsonPropertyDescription("The proxy that imports use.") @Nullable ImportProxy importProxy,
      @JsonPropertyDescription("Requests and limits of worker pods.")
          @Nullable Resources defaultPodResourceRequirements,
      @JsonPropertyDescription("The overhead in force, for every storage class.")
          @Nullable Overhead filesystemOverhead,
      @JsonPropertyDescription("Whether disks are fully allocated by default.")
          @Nullable Boolean preallocation,
      @JsonPropertyDescription("Pull secrets for the worker image.")
          @Nullable List<SecretName> imagePullSecrets,
      @JsonPropertyDescription("The address at which clients reach the upload proxy.")
          @Nullable String uploadProxyURL,
      @JsonPropertyDescription(
              "The authorities that sign the upload proxy's certificate, as PEM text.")
          @Nullable String uploadProxyCA)
      implements Open {}

  public record ImportProxy(
      @JsonPropertyDescription("The proxy's URL for http sources.") @JsonProperty("HTTPProxy")
          @Nullable String http,
      @JsonPropertyDescription("The proxy's URL for https sources.") @JsonProperty("HTTPSProxy")
          @Nullable String https,
      @JsonPropertyDescription("Comma-separated hosts, domains and networks that bypass the proxy.")
          @Nullable String noProxy,
      @JsonPropertyDescription(
              "A ConfigMap in Decant's namespace whose certificates every import trusts.")
          @Nullable String trustedCAProxy)
      implements Open {}

  public record Resources(
      @JsonPropertyDescription("The most that a worker may use.")
          @Nullable Map<String, Quantity> limits,
      @JsonPropertyDescription("What is reserved for a worker.")
          @Nullable Map<String, Quantity> requests)
      implements Open {}

  public record Overhead(
      @JsonPropertyDescription("A fraction from 0 to 1, such as 0.06.") @Pattern(FRACTION)
          @Nullable String global,
      @JsonPropertyDescription("The same by storage class, in place of global.")
          @Nullable Map<String, String> storageClass)
      implements Open {
    public static final String FRACTION = "^(0([.][0-9]{1,3})?|1)$";
  }

  public record SecretName(@JsonPropertyDescription("The Secret's name.") @Nullable String name)
      implements Open {}
}
