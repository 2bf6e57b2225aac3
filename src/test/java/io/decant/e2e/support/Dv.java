package io.decant.e2e.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Condition;
import io.decant.api.DataVolume;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A DataVolume that a test made. Every method reads the cluster afresh. */
public record Dv(Sandbox sandbox, String name) {
  /** {@code spec} and {@code annotations} are the insides of YAML flow mappings. */
  public static String manifest(String name, String spec, String... annotations) {
    return """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataVolume
        metadata: {name: %s, annotations: {%s}}
        spec: {%s}
        """
        .formatted(name, String.join(", ", annotations), spec.replace('\n', ' '));
  }

  public static final String NOW = Annotations.BIND_IMMEDIATELY + ": 'true'";

  public static Dv create(Sandbox sandbox, String name, String spec, String... annotations) {
    return createAs(Cluster.admin(), sandbox, name, spec, annotations);
  }

  public static Dv createAs(
      KubernetesClient client, Sandbox sandbox, String name, String spec, String... annotations) {
    client
        .resource(
            client
                .getKubernetesSerialization()
                .unmarshal(manifest(name, spec, annotations), GenericKubernetesResource.class))
        .inNamespace(sandbox.namespace())
        .create();
    return new Dv(sandbox, name);
  }

  /** The {@code storage} field of a spec, with no size if that is empty. */
  public static String storage(String className, String size, String... more) {
    List<String> fields = new ArrayList<>(List.of(more));
    fields.add("storageClassName: " + className);
    if (!size.isEmpty()) {
      fields.add("resources: {requests: {storage: " + size + "}}");
    }
    return "storage: {" + String.join(", ", fields) + "}";
  }

  public static String fromUrl(String url) {
    return "source: {http: {url: '" + url + "'}}, ";
  }

  public static String fromClaim(Claim source) {
    return "source: {pvc: {namespace: %s, name: %s}}, "
        .formatted(source.sandbox().namespace(), source.name());
  }

  public Resource<DataVolume> resource() {
    return Cluster.admin()
        .resources(DataVolume.class)
        .inNamespace(sandbox.namespace())
        .withName(name);
  }

  public DataVolume get() {
    return resource().require();
  }

  /** Fails at once if the DataVolume does so instead. */
  public Dv awaitPhase(String phase) {
    DataVolume.Status status =
        Await.until(
            name + ": " + phase,
            () -> get().status(),
            now -> phase.equals(now.phase()) || "Failed".equals(now.phase()));
    assertThat(status.phase()).as("%s", status).isEqualTo(phase);
    return this;
  }

  public Claim awaitFilled() {
    return awaitPhase(DataVolume.SUCCEEDED).claim();
  }

  public Condition awaitCondition(String type, String reason) {
    return Await.until(
            name + ": " + type + " because of " + reason,
            () -> conditions().filter(condition -> condition.type().equals(type)).findAny(),
            found -> found.filter(condition -> reason.equals(condition.reason())).isPresent())
        .orElseThrow();
  }

  /** Waits until the claim exists. */
  public Claim claim() {
    return new Claim(
        sandbox, name, Claims.block(new Claim(sandbox, name, false).await("to exist", _ -> true)));
  }

  private Stream<Condition> conditions() {
    return Stream.ofNullable(get().status().conditions()).flatMap(List::stream);
  }
}
