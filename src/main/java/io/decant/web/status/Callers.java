package io.decant.web.status;

import io.decant.security.AccessReviews;
import io.decant.security.BearerToken;
import io.decant.web.Problem;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.NotAuthorizedException;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Identifies a caller by their Kubernetes token, and finds what they may see. */
@ApplicationScoped
public class Callers {
  /** An open status page asks again and again, about every namespace that has a transfer. */
  private static final Duration MEMORY = Duration.ofSeconds(10);

  private record Question(UserInfo user, String resource, String namespace) {}

  /** The reviews of one period, which are forgotten together. */
  private record Answers(Instant until, Map<Question, Boolean> allowed) {}

  private final AccessReviews reviews;
  private volatile Answers answers = new Answers(Instant.MIN, Map.of());

  @Inject
  Callers(AccessReviews reviews) {
    this.reviews = reviews;
  }

  /** Tells whether the caller may list a namespace's claims. Answers 401 for an unknown caller. */
  Predicate<String> visibleNamespaces(@Nullable String authorization) {
    UserInfo user = identify(authorization);
    return mayListClaims(user, "") ? _ -> true : namespace -> mayListClaims(user, namespace);
  }

  /** The empty namespace stands for all. */
  boolean mayListClaims(UserInfo user, String namespace) {
    return mayList(new Question(user, "persistentvolumeclaims", namespace));
  }

  /** Answers 401 for an unknown caller, and 403 for one who may not list nodes. */
  void requireNodes(@Nullable String authorization) {
    if (!mayList(new Question(identify(authorization), "nodes", ""))) {
      throw Problem.of(Response.Status.FORBIDDEN, "Pools are shown to those who may list nodes.");
    }
  }

  /** Answers 403 in the same words whether or not the namespace exists. */
  static void require(Predicate<String> visible, String namespace) {
    if (!visible.test(namespace)) {
      throw Problem.of(
          Response.Status.FORBIDDEN, "You may not list the claims of namespace " + namespace + ".");
    }
  }

  UserInfo identify(@Nullable String authorization) {
    return BearerToken.token(authorization)
        .flatMap(reviews::authenticate)
        .orElseThrow(
            () -> new NotAuthorizedException("A Kubernetes bearer token is required.", "Bearer"));
  }

  private boolean mayList(Question question) {
    Answers known = answers;
    Instant now = Instant.now();
    if (now.isAfter(known.until())) {
      known = new Answers(now.plus(MEMORY), new ConcurrentHashMap<>());
      answers = known;
    }
    Boolean allowed = known.allowed().get(question);
    if (allowed == null) {
      allowed =
          reviews.allows(
              question.user(),
              AccessReviews.action("list", question.resource(), question.namespace()));
      known.allowed().put(question, allowed);
    }
    return allowed;
  }
}
