package io.decant.e2e;

import static io.decant.e2e.support.Sandbox.may;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.e2e.support.Await;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.FileServer;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import org.junit.jupiter.api.Test;

/** The image, and the conditions under which every other cluster test runs. */
@OnCluster
class ImageClusterTest {

  @Test
  void theImageHoldsItsToolsAndNoKeys(Sandbox sandbox, FileServer files) {
    String url = files.serve("greeting", "hello".getBytes(UTF_8));
    try (var shell = sandbox.shell().on(Cluster.nodeB()).start()) {
      assertThat(shell.run("id -u")).isEqualTo("107");
      assertThat(shell.run("wget -qO- \"$1\"", url)).isEqualTo("hello");
      assertThat(shell.run("java -Xshare:on -version")).contains("version \"25");
      assertThat(shell.run("decant-worker --help")).startsWith("Usage: decant-worker");
      assertThat(
              shell.run(
                  "find /opt/decant -name ltpa.keys -o -name '*.p12' -size +200c -o -name server.env"))
          .isEmpty();
    }
  }

  @Test
  void aSandboxHoldsItsUsersAndPodsToTheirRights(Sandbox sandbox) {
    var reader = sandbox.user("reader", may("", "configmaps", "list")).client();

    Await.until(
        "the grant",
        () -> !reader.configMaps().inNamespace(sandbox.namespace()).list().getItems().isEmpty());
    assertThatThrownBy(() -> reader.secrets().inNamespace(sandbox.namespace()).list())
        .hasMessageContaining("forbidden");
    assertThatThrownBy(() -> sandbox.shell().asRoot().run("true"))
        .hasMessageContaining("violates PodSecurity");
  }
}
