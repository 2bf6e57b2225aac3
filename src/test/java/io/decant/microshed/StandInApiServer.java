package io.decant.microshed;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authentication.TokenReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReview;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * An API server in memory, on loopback, so that the WAR can run without a cluster. It knows two
 * kinds of token: {@link #ADMIN}, and {@link #tenant} for someone who may act in one namespace.
 */
final class StandInApiServer {
  static final String ADMIN = "admin";

  private static final String TENANT = "tenant-of-";
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  /**
   * It would log every request. Held here, because a logger that is collected forgets its level.
   */
  private static final Logger REQUESTS = Logger.getLogger("io.fabric8.mockwebserver");

  private final KubernetesMockServer server;
  private final KubernetesClient client;
  private volatile boolean listsClaims;

  StandInApiServer() {
    REQUESTS.setLevel(Level.WARNING);
    server =
        new KubernetesMockServer(
            new Context(), new MockWebServer(), new HashMap<>(), new Answers(), false);
    server.init(InetAddress.getLoopbackAddress(), 0);
    client = server.createClient();
  }

  static String tenant(String namespace) {
    return TENANT + namespace;
  }

  int port() {
    return server.getPort();
  }

  KubernetesClient client() {
    return client;
  }

  /** Until this is called, the controller's caches cannot sync. */
  void listClaims() {
    listsClaims = true;
  }

  private final class Answers extends KubernetesCrudDispatcher {
    @Override
    public MockResponse dispatch(RecordedRequest request) {
      String path = request.getPath();
      if (path.contains("/tokenreviews")) {
        return created(authenticate(JSON.unmarshal(request.getUtf8Body(), TokenReview.class)));
      }
      if (path.contains("/subjectaccessreviews")) {
        return created(authorize(JSON.unmarshal(request.getUtf8Body(), SubjectAccessReview.class)));
      }
      if (path.startsWith("/api/v1/persistentvolumeclaims") && !listsClaims) {
        return new MockResponse().setResponseCode(403);
      }
      return super.dispatch(request);
    }
  }

  private static TokenReview authenticate(TokenReview review) {
    String token = review.getSpec().getToken();
    return review
        .edit()
        .withNewStatus()
        .withAuthenticated(token.equals(ADMIN) || token.startsWith(TENANT))
        .withNewUser()
        .withUsername(token)
        .endUser()
        .endStatus()
        .build();
  }

  private static SubjectAccessReview authorize(SubjectAccessReview review) {
    String user = review.getSpec().getUser();
    var action = review.getSpec().getResourceAttributes();
    boolean allowed =
        user.equals(ADMIN) || (action != null && user.equals(tenant(action.getNamespace())));
    return review.edit().withNewStatus().withAllowed(allowed).endStatus().build();
  }

  private static MockResponse created(HasMetadata review) {
    return new MockResponse().setResponseCode(201).setBody(JSON.asJson(review));
  }
}
