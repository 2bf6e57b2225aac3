package io.decant.e2e.support;

import io.decant.api.CdiConfig;
import io.decant.api.Meta;
import io.decant.api.UploadTokenRequest;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** curl as a client of the upload proxy. It trusts only the authority that CDIConfig publishes. */
public record Curl(String address) {
  private static final String HOST = "cdi-uploadproxy." + Cluster.NAMESPACE + ".svc";

  /** The status is 0 if there was no answer. */
  public record Answer(int status, String text) {}

  /** Through a NodePort twin of the proxy's Service, which lasts as long as the sandbox. */
  public static Curl in(Sandbox sandbox) {
    return in(sandbox, Map.of());
  }

  /** Only to replicas that also have these labels. */
  public static Curl in(Sandbox sandbox, Map<String, String> labels) {
    var shipped =
        Cluster.admin()
            .services()
            .inNamespace(Cluster.NAMESPACE)
            .withName("cdi-uploadproxy")
            .require()
            .getSpec();
    Namespace owner = Cluster.admin().namespaces().withName(sandbox.namespace()).require();
    Service twin =
        Cluster.admin()
            .resource(
                new ServiceBuilder()
                    .withNewMetadata()
                    .withNamespace(Cluster.NAMESPACE)
                    .withGenerateName("test-")
                    .withOwnerReferences(Meta.controlledBy(owner))
                    .endMetadata()
                    .withNewSpec()
                    .withType("NodePort")
                    .withSelector(shipped.getSelector())
                    .addToSelector(labels)
                    .withPorts(shipped.getPorts())
                    .endSpec()
                    .build())
            .create();
    String node =
        Cluster.admin()
            .nodes()
            .withName(Cluster.nodeA())
            .require()
            .getStatus()
            .getAddresses()
            .stream()
            .filter(address -> address.getType().equals("InternalIP"))
            .findFirst()
            .orElseThrow()
            .getAddress();
    var curl = new Curl(node + ":" + twin.getSpec().getPorts().getFirst().getNodePort());
    Await.until(
        "the proxy", () -> curl.call("/v1beta1/upload", "", "-X", "OPTIONS").status() == 200);
    return curl;
  }

  public static String token(Claim claim) {
    return token(Cluster.admin(), claim, null);
  }

  public static String token(KubernetesClient user, Claim claim, Long seconds) {
    var request = new UploadTokenRequest();
    request.setMetadata(
        new ObjectMetaBuilder()
            .withGenerateName("token-")
            .withNamespace(claim.sandbox().namespace())
            .build());
    request.setSpec(new UploadTokenRequest.Spec(claim.name(), seconds));
    return user.resource(request).create().getStatus().token();
  }

  public static CdiConfig.Status published() {
    return Cluster.admin()
        .resources(CdiConfig.class)
        .withName(CdiConfig.NAME)
        .require()
        .getStatus();
  }

  public Answer upload(String path, String token, Path file, String... options) {
    return call(
        path,
        token,
        Stream.concat(Stream.of("-X", "POST", "-T", file.toString()), Stream.of(options))
            .toArray(String[]::new));
  }

  /** With no Authorization header if the token is empty. */
  public Answer call(String path, String token, String... options) {
    return callAs(HOST, path, token, options);
  }

  /** The same, expecting a certificate for another host. */
  public Answer callAs(String host, String path, String token, String... options) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                published().uploadProxyCA(),
                "https://" + host + path,
                "--connect-to",
                "::" + address));
    if (!token.isEmpty()) {
      arguments.addAll(List.of("-H", "Authorization: Bearer " + token));
    }
    arguments.addAll(List.of(options));
    String output =
        Host.run(
            Path.of("."),
            "ca=$(mktemp); echo \"$1\" >\"$ca\"; curl -s --noproxy '*' --cacert \"$ca\" -w '%{http_code}' \"${@:2}\" || true; rm \"$ca\"",
            arguments.toArray(String[]::new));
    int split = output.length() - 3;
    return new Answer(
        Integer.parseInt(output.substring(split)), output.substring(0, split).strip());
  }
}
