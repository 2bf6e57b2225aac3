package io.decant.security;

import io.fabric8.kubernetes.api.model.authentication.TokenReview;
import io.fabric8.kubernetes.api.model.authentication.TokenReviewBuilder;
import io.fabric8.kubernetes.api.model.authentication.TokenReviewStatus;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributes;
import io.fabric8.kubernetes.api.model.authorization.v1.ResourceAttributesBuilder;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReview;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;
import org.eclipse.microprofile.faulttolerance.Retry;

/** Asks the API server who someone is and what they may do. */
@ApplicationScoped
public class AccessReviews {
  private final KubernetesClient client;

  @Inject
  AccessReviews(KubernetesClient client) {
    this.client = client;
  }

  @Retry(maxRetries = 2, delay = 100, jitter = 50, retryOn = KubernetesClientException.class)
  public Optional<UserInfo> authenticate(String token) {
    TokenReview review = new TokenReviewBuilder().withNewSpec().withToken(token).endSpec().build();
    return Optional.ofNullable(
            client.authentication().v1().tokenReviews().create(review).getStatus())
        .filter(status -> Boolean.TRUE.equals(status.getAuthenticated()))
        .map(TokenReviewStatus::getUser);
  }

  @Retry(maxRetries = 2, delay = 100, jitter = 50, retryOn = KubernetesClientException.class)
  public boolean allows(UserInfo user, ResourceAttributes action) {
    SubjectAccessReview review =
        new SubjectAccessReviewBuilder()
            .withNewSpec()
            .withUser(user.getUsername())
            .withUid(user.getUid())
            .withGroups(user.getGroups())
            .withExtra(user.getExtra())
            .withResourceAttributes(action)
            .endSpec()
            .build();
    var status = client.authorization().v1().subjectAccessReview().create(review).getStatus();
    return status != null && Boolean.TRUE.equals(status.getAllowed());
  }

  /** An action on a resource of the core group, in every namespace if that is empty. */
  public static ResourceAttributes action(String verb, String resource, String namespace) {
    return new ResourceAttributesBuilder()
        .withVerb(verb)
        .withResource(resource)
        .withNamespace(namespace)
        .build();
  }
}
