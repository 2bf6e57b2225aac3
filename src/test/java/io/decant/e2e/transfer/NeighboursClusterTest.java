package io.decant.e2e.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.DataSource;
import io.decant.api.Meta;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.Host;
import io.decant.e2e.support.Kubectl;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A tenant neither takes a neighbour's space nor learns of a neighbour's claims. */
@OnCluster
class NeighboursClusterTest {
  private static final String DATA_SOURCE =
      "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: %s}, spec: {source: %s}}";

  @Test
  void anArchiveCannotUnpackPastItsDirectoryClaim(
      Sandbox sandbox, FileServer server, @TempDir Path folder) {
    Host.run(folder, "head -c 160M /dev/zero | tr '\\0' x >file; tar -czf archive file");
    Claim claim =
        Transfers.importing(
                sandbox.claim("files").size("16Mi"),
                server.serve("archive", folder.resolve("archive")))
            .annotate(Annotations.CONTENT_TYPE, "archive")
            .create();

    claim.await(
        "an end", now -> Transfers.succeeded(now) || Meta.is(now, Annotations.STATE, "Failed"));

    assertThat(claim.annotation(Annotations.MESSAGE))
        .contains("more than 16Mi", "Ask for a larger size");
    assertThat(Long.parseLong(sandbox.shell().mount(claim).run("du -sk /mnt/files | cut -f1")))
        .isLessThan(100);
  }

  @Test
  void aDataSourceDescribesAnotherNamespacesClaimOnlyForThoseWhoMayCloneIt(
      Sandbox sandbox, Sandbox golden) {
    golden.claim("real").on(Cluster.nodeA()).create().awaitBound();
    KubernetesClient tenant = sandbox.user("tenant", Sandbox.may(Cdi.GROUP, "*", "*")).client();
    Function<String, String> naming =
        name -> "{pvc: {namespace: %s, name: %s}}".formatted(golden.namespace(), name);
    sandbox.create(DATA_SOURCE.formatted("offered", naming.apply("real")));
    Map.of(
            "real",
            naming.apply("real"),
            "absent",
            naming.apply("absent"),
            "through",
            "{dataSource: {namespace: '', name: real}}")
        .forEach(
            (name, source) ->
                tenant
                    .resource(DATA_SOURCE.formatted(name, source))
                    .inNamespace(sandbox.namespace())
                    .create());

    Await.asserted(
        () ->
            assertThat(Kubectl.get(sandbox, "das", "offered"))
                .satisfiesExactly(
                    head -> assertThat(head).isEqualTo("NAME AGE READY SOURCE REASON"),
                    row -> assertThat(row).endsWith(" True real Ready")));
    var sources = tenant.resources(DataSource.class).inNamespace(sandbox.namespace());
    sources
        .withName("real")
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": null}, \"status\": null}");
    for (String name : List.of("real", "absent", "through")) {
      Await.asserted(
          () ->
              assertThat(Kubectl.get(sandbox, "das", name).getLast())
                  .contains(" False ")
                  .endsWith(" Unauthorized"));
    }

    golden.create(DATA_SOURCE.formatted("os", naming.apply("real")));
    for (String name : List.of("os", "absent")) {
      assertThatThrownBy(
              () ->
                  Dv.createAs(
                      tenant,
                      sandbox,
                      "disk",
                      "sourceRef: {kind: DataSource, namespace: %s, name: %s}, "
                              .formatted(golden.namespace(), name)
                          + Dv.storage("decant-local", "")))
          .hasMessageContaining("may not use any claim in namespace " + golden.namespace());
    }
  }
}
