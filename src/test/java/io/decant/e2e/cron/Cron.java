package io.decant.e2e.cron;

import io.decant.api.Annotations;
import io.decant.api.Condition;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Sandbox;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A DataImportCron that a test made, with a DataSource of the same name. */
record Cron(Sandbox sandbox, String name) {

  /** {@code template} and {@code more} are the insides of YAML flow mappings. */
  static Cron createAs(
      KubernetesClient client, Sandbox sandbox, String name, String template, String more) {
    String manifest =
        """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataImportCron
        metadata: {name: %s, labels: {instancetype.kubevirt.io/default-preference: linux}}
        spec: {managedDataSource: %1$s, template: {spec: {%s}}, %s}
        """
            .formatted(name, template, more);
    client
        .resource(
            client
                .getKubernetesSerialization()
                .unmarshal(manifest, GenericKubernetesResource.class))
        .inNamespace(sandbox.namespace())
        .create();
    return new Cron(sandbox, name);
  }

  static Cron create(Sandbox sandbox, String name, String template, String more) {
    return createAs(Cluster.admin(), sandbox, name, template, more);
  }

  Resource<DataImportCron> resource() {
    return Cluster.admin()
        .resources(DataImportCron.class)
        .inNamespace(sandbox.namespace())
        .withName(name);
  }

  /** Null if there is none. */
  DataSource dataSource() {
    return Cluster.admin()
        .resources(DataSource.class)
        .inNamespace(sandbox.namespace())
        .withName(name)
        .get();
  }

  void pollNow() {
    annotate(Annotations.POLL_NOW, "");
  }

  void annotate(String key, String value) {
    resource()
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}".formatted(key, value));
  }

  String importOf(String hash) {
    return name + "-" + hash.substring(0, 12);
  }

  Condition awaitCondition(String type, String reason) {
    return Await.until(
            name + ": " + type + " because of " + reason,
            () ->
                Stream.ofNullable(resource().require().status().conditions())
                    .flatMap(List::stream)
                    .filter(
                        condition ->
                            condition.type().equals(type) && condition.reason().equals(reason))
                    .findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  /** Waits until an import other than {@code before} is the latest, and returns its name. */
  String awaitImportAfter(String before) {
    String latest =
        Await.until(
                name + ": a new import",
                () -> resource().require().status().lastImportedPVC(),
                now -> now != null && !now.name().equals(before))
            .name();
    awaitCondition("UpToDate", "UpToDate");
    return latest;
  }

  List<String> dataVolumes() {
    return Cluster.admin()
        .resources(DataVolume.class)
        .inNamespace(sandbox.namespace())
        .withLabel(DataImportCron.LABEL, name)
        .list()
        .getItems()
        .stream()
        .map(Meta::name)
        .toList();
  }

  /** A DataVolume's source field. */
  String asSource() {
    return "sourceRef: {kind: DataSource, name: " + name + "}, ";
  }
}
