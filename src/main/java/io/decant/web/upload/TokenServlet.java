package io.decant.web.upload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Cdi;
import io.decant.api.Serialization;
import io.decant.api.UploadTokenRequest;
import io.decant.security.pki.FrontProxy;
import io.decant.security.pki.FrontProxyWatch;
import io.decant.upload.Refused;
import io.decant.upload.UploadTokens;
import io.fabric8.kubernetes.api.model.APIResourceList;
import io.fabric8.kubernetes.api.model.APIResourceListBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import jakarta.inject.Inject;
import jakarta.servlet.annotation.WebServlet;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The aggregated API {@code upload.cdi.kubevirt.io}. It answers the API server's proxy alone. */
@WebServlet({"/apis/*", "/openapi/*"})
@SuppressWarnings("NullAway.Init")
public class TokenServlet extends HttpServlet {
  private static final long serialVersionUID = 1;
  private static final String GROUP_VERSION = UploadTokenRequest.GROUP + "/" + Cdi.VERSION;
  private static final String ROOT = "/apis/" + GROUP_VERSION;
  private static final Pattern REQUESTS =
      Pattern.compile(Pattern.quote(ROOT) + "/namespaces/([a-z0-9-]{1,63})/uploadtokenrequests/?");
  private static final int LARGEST_BODY = 256 << 10;
  private static final Map<Integer, String> REASONS =
      Map.of(
          400,
          "BadRequest",
          401,
          "Unauthorized",
          403,
          "Forbidden",
          404,
          "NotFound",
          405,
          "MethodNotAllowed");

  @Inject transient FrontProxyWatch frontProxy;
  @Inject transient UploadTokens tokens;

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Object answer;
    try {
      UserInfo user = user(request);
      String path = request.getRequestURI();
      Matcher requests = REQUESTS.matcher(path);
      if (path.equals(ROOT)) {
        answer = discovery();
      } else if (!path.startsWith(ROOT)) {
        throw new Refused(404, "Only " + ROOT + " is served.");
      } else if (requests.matches() && request.getMethod().equals("POST")) {
        answer = issue(user, requests.group(1), request.getInputStream());
        response.setStatus(201);
      } else {
        // kubectl apply creates an object only once it has been told that there is none.
        throw new Refused(
            requests.matches() ? 405 : 404,
            "An UploadTokenRequest is not stored: it can only be created.");
      }
    } catch (Refused refused) {
      response.setStatus(refused.status());
      answer =
          new StatusBuilder()
              .withStatus("Failure")
              .withCode(refused.status())
              .withReason(REASONS.get(refused.status()))
              .withMessage(refused.getMessage())
              .build();
    }
    response.setContentType("application/json");
    response.getOutputStream().write(Serialization.SERIALIZATION.asJson(answer).getBytes(UTF_8));
  }

  private UserInfo user(HttpServletRequest request) {
    FrontProxy proxy = frontProxy.current();
    if (!proxy.presented(clientChain(request))) {
      throw new Refused(401, "This API is reached only through the Kubernetes API server.");
    }
    Map<String, List<String>> headers = new HashMap<>();
    for (String name : Collections.list(request.getHeaderNames())) {
      // The container reads a header as Latin-1, and a user's name is UTF-8.
      headers.put(
          name.toLowerCase(Locale.ROOT),
          Collections.list(request.getHeaders(name)).stream()
              .map(value -> new String(value.getBytes(ISO_8859_1), UTF_8))
              .toList());
    }
    return proxy.user(headers).orElseThrow(() -> new Refused(401, "The API server named no user."));
  }

  /**
   * Liberty sets the standard attribute only with its whole security stack loaded, and would then
   * also take a certificate from a header. This is the connection's own.
   */
  private static List<X509Certificate> clientChain(HttpServletRequest request) {
    try {
      Object chain =
          request.getClass().getMethod("getDirectConnectionPeerCertificates").invoke(request);
      return chain == null ? List.of() : List.of((X509Certificate[]) chain);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("The server does not tell a client's certificate", e);
    }
  }

  private UploadTokenRequest issue(UserInfo user, String namespace, InputStream body)
      throws IOException {
    UploadTokenRequest request;
    try {
      request =
          Serialization.SERIALIZATION.unmarshal(
              new String(body.readNBytes(LARGEST_BODY), UTF_8), UploadTokenRequest.class);
    } catch (RuntimeException malformed) {
      request = null;
    }
    if (request == null || request.getSpec() == null) {
      throw new Refused(400, "The body must be an UploadTokenRequest with spec.pvcName.");
    }
    request.setStatus(
        new UploadTokenRequest.Status(tokens.issue(user, namespace, request.getSpec())));
    return request;
  }

  private static APIResourceList discovery() {
    return new APIResourceListBuilder()
        .withGroupVersion(GROUP_VERSION)
        .addNewResource()
        .withName(HasMetadata.getPlural(UploadTokenRequest.class))
        .withSingularName(HasMetadata.getSingular(UploadTokenRequest.class))
        .withKind(HasMetadata.getKind(UploadTokenRequest.class))
        .withShortNames("utr", "utrs")
        .withNamespaced(true)
        .withVerbs("create")
        .endResource()
        .build();
  }
}
