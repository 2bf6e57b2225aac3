package io.decant.web;

import io.decant.access.Reviews;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.NotAuthorizedException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Identifies a caller by their Kubernetes token, and finds what they may see. */
@ApplicationScoped
public class Callers {
  private static final Pattern BEARER = Pattern.compile("(?i)\\s*Bearer\\s+(\\S+)\\s*");

  private final Reviews reviews;

  @Inject
  Callers(Reviews reviews) {
    this.reviews = reviews;
  }

  /** Tells whether the caller may list a namespace's claims. Answers 401 for an unknown caller. */
  Predicate<String> visibleNamespaces(@Nullable String authorization) {
    UserInfo user =
        Optional.ofNullable(authorization)
            .map(BEARER::matcher)
            .filter(Matcher::matches)
            .flatMap(header -> reviews.authenticate(header.group(1)))
            .orElseThrow(
                () ->
                    new NotAuthorizedException("A Kubernetes bearer token is required.", "Bearer"));
    Function<String, Boolean> mayList =
        namespace ->
            reviews.allows(user, Reviews.action("list", "persistentvolumeclaims", namespace));
    if (mayList.apply("")) {
      return _ -> true;
    }
    Map<String, Boolean> answers = new HashMap<>();
    return namespace -> answers.computeIfAbsent(namespace, mayList);
  }
}
