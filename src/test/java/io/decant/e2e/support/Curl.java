package io.decant.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.CdiConfig;
import io.decant.api.Meta;
import io.decant.api.UploadTokenRequest;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.ServiceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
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
    return call(path, token, post("-T", file.toString(), options));
  }

  /** With no Authorization header if the token is empty. */
  public Answer call(String path, String token, String... options) {
    return callAs(HOST, path, token, options);
  }

  /** The same, expecting a certificate for another host. */
  public Answer callAs(String host, String path, String token, String... options) {
    return answerOf(start(host, path, token, options));
  }

  /** Waits for a curl that this class started. */
  public static Answer answerOf(Process curl) {
    try (InputStream printed = curl.getInputStream()) {
      String output = new String(printed.readAllBytes(), UTF_8);
      int split = output.length() - 3;
      return new Answer(
          Integer.parseInt(output.substring(split)), output.substring(0, split).strip());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An upload that goes on slowly until the caller ends the process. */
  public Process trickle(String path, String token, String... options) {
    return start(HOST, path, token, post("--limit-rate", "25K", options));
  }

  /** An upload of whatever the caller writes to the process, until that closes its input. */
  public Process pipe(String path, String token, String... options) {
    return start(HOST, path, token, post("-T", "-", options));
  }

  private static String[] post(String option, String value, String[] more) {
    return Stream.concat(Stream.of("-X", "POST", option, value), Stream.of(more))
        .toArray(String[]::new);
  }

  private Process start(String host, String path, String token, String... options) {
    try {
      Path authority =
          Files.writeString(Files.createTempFile("ca", ".pem"), published().uploadProxyCA());
      List<String> command =
          new ArrayList<>(
              List.of(
                  "curl",
                  "-s",
                  "--noproxy",
                  "*",
                  "-w",
                  "%{http_code}",
                  "--cacert",
                  authority.toString(),
                  "--connect-to",
                  "::" + address,
                  "https://" + host + path));
      if (!token.isEmpty()) {
        command.addAll(List.of("-H", "Authorization: Bearer " + token));
      }
      command.addAll(List.of(options));
      authority.toFile().deleteOnExit();
      return new ProcessBuilder(command).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
