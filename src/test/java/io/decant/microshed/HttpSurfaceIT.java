package io.decant.microshed;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaimBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.HeaderParam;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.NullSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.microshed.testing.SharedContainerConfig;
import org.microshed.testing.jaxrs.RESTClient;
import org.microshed.testing.jupiter.MicroShedTest;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The probes and the status API of the WAR on Liberty. */
@MicroShedTest
@SharedContainerConfig(ControllerUnderTest.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
public class HttpSurfaceIT {
  private static final StandInApiServer API = ControllerUnderTest.API;

  /** What a client sees, written apart from the server's classes. */
  @Path("/")
  @Produces("application/json")
  public interface Routes {
    @GET
    @Path("health/{probe}")
    Response probe(@PathParam("probe") String probe);

    @GET
    @Path("api/status")
    Response status(@HeaderParam("Authorization") String authorization);
  }

  @RESTClient public static Routes routes;

  @Test
  @Order(1)
  void aReplicaIsAliveAtOnceButReadyOnlyWithItsCaches() {
    Await.until("the start", () -> routes.probe("started").getStatus() == 200);
    assertThat(routes.probe("live").getStatus()).isEqualTo(200);
    Response unready = routes.probe("ready");
    assertThat(unready.getStatus()).isEqualTo(503);
    assertThat(unready.readEntity(String.class)).contains("caches-synced", "PersistentVolumeClaim");

    API.listClaims();

    Await.asserted(
        () ->
            assertThat(routes.probe("ready").readEntity(String.class))
                .contains("caches-synced")
                .doesNotContain("DOWN"));
    assertThat(routes.probe("ready").getStatus()).isEqualTo(200);
  }

  @ParameterizedTest
  @NullSource
  @ValueSource(strings = {"Bearer", "Bearer expired", "Basic admin", "admin"})
  void statusNeedsAValidToken(String authorization) {
    Response response = routes.status(authorization);

    assertThat(response.getStatus()).isEqualTo(401);
    assertThat(response.getHeaderString("WWW-Authenticate")).startsWith("Bearer");
  }

  @Test
  void statusListsTheTransfersOfTheCallersNamespaces() {
    API.listClaims();
    createClaim(
        "blue", "disk", Map.of("kubevirt.io/storage.import.endpoint", "http://images.test/a"));
    createClaim("blue", "ordinary", Map.of());
    createClaim("green", "copy", Map.of("k8s.io/CloneRequest", "green/golden"));

    Await.asserted(
        () ->
            assertThat(transfers("Bearer " + StandInApiServer.ADMIN))
                .containsExactly("import blue/disk", "clone green/copy"));
    assertThat(transfers("bearer  " + StandInApiServer.tenant("green")))
        .containsExactly("clone green/copy");
    assertThat(transfers("Bearer " + StandInApiServer.tenant("red"))).isEmpty();
  }

  private static List<String> transfers(String authorization) {
    Response response = routes.status(authorization);
    assertThat(response.getStatus()).isEqualTo(200);
    assertThat(response.getHeaderString("Content-Type")).startsWith("application/json");
    JsonNode listing = new JsonMapper().readTree(response.readEntity(String.class));
    return listing
        .required("transfers")
        .valueStream()
        .map(
            one ->
                "%s %s/%s"
                    .formatted(
                        one.required("kind").asString(),
                        one.required("namespace").asString(),
                        one.required("name").asString()))
        .toList();
  }

  private static void createClaim(String namespace, String name, Map<String, String> annotations) {
    API.client()
        .resource(
            new PersistentVolumeClaimBuilder()
                .withNewMetadata()
                .withNamespace(namespace)
                .withName(name)
                .withAnnotations(annotations)
                .endMetadata()
                .withNewSpec()
                .withAccessModes("ReadWriteOnce")
                .withNewResources()
                .addToRequests("storage", new Quantity("1Gi"))
                .endResources()
                .endSpec()
                .withNewStatus()
                .withPhase("Pending")
                .endStatus()
                .build())
        .create();
  }
}
