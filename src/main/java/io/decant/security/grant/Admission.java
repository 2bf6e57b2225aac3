package io.decant.security.grant;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.Meta;
import io.decant.reconcile.Halt;
import io.decant.reconcile.Reason;
import io.decant.security.AccessReviews;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authentication.UserInfo;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether the writer of a request may use what it names, and grants that if so. */
@ApplicationScoped
public class Admission {
  /** Written in place of a grant, it lends the writer's rights to a request that exists. */
  private static final String RENEW = "renew";

  private final AccessReviews reviews;
  private final Grants grants;

  @Inject
  Admission(AccessReviews reviews, Grants grants) {
    this.reviews = reviews;
    this.grants = grants;
  }

  /**
   * The grant that the request must carry, if any; whatever its writer put there does not count.
   * Throws {@link Halt} to refuse it.
   *
   * @param reapplied whether the writer applies the request again as it is
   */
  public Optional<String> admit(
      AdmissionRule rule,
      UserInfo writer,
      HasMetadata request,
      @Nullable HasMetadata before,
      boolean reapplied) {
    String asked = rule.asked(request);
    boolean renewing =
        before != null
            && Meta.is(request, Annotations.GRANT, RENEW)
            && !Meta.is(before, Annotations.GRANT, RENEW);
    if (before == null || renewing || !asked.equals(rule.asked(before))) {
      return authorize(rule, writer, request, before != null);
    }
    Optional<String> kept = Meta.annotation(before, Annotations.GRANT);
    if (kept.isEmpty()) {
      return kept;
    }
    GrantSigner signer = grants.signer();
    if (signer.read(before, asked).isPresent()) {
      boolean confirming =
          signer.read(request, asked).filter(GrantSigner.Grant::confirmed).isPresent();
      return confirming ? Meta.annotation(request, Annotations.GRANT) : kept;
    }
    try {
      // Whoever changes something else neither needs rights nor lends any.
      return reapplied ? authorize(rule, writer, request, true) : kept;
    } catch (Halt withoutRights) {
      return kept;
    }
  }

  private Optional<String> authorize(
      AdmissionRule rule, UserInfo writer, HasMetadata request, boolean exists) {
    AdmissionRule.Demand demand = rule.demand(request);
    for (Permission permission : demand.required()) {
      if (!holds(writer, permission, rule)) {
        // Where a DataSource leads, and whether it exists, is told only to those who may clone
        // beside it.
        Permission named =
            demand.optional().stream()
                .limit(1)
                .filter(beside -> permission.isSource() && !holds(writer, beside, rule))
                .findAny()
                .orElse(permission);
        throw Reason.UNAUTHORIZED.halt(refusal(writer, named));
      }
    }
    List<Permission> held =
        Stream.concat(
                demand.required().stream(),
                demand.optional().stream().filter(permission -> holds(writer, permission, rule)))
            .toList();
    // An empty grant tells a writer without rights from one who was never checked.
    return held.isEmpty() && demand.optional().isEmpty()
        ? Optional.empty()
        : Optional.of(
            grants.signer().issue(request, exists, rule.asked(request), held, Instant.now()));
  }

  private boolean holds(UserInfo writer, Permission permission, AdmissionRule rule) {
    String namespace = permission.object().namespace();
    String name =
        permission.object().name().equals(Permission.ANY) ? null : permission.object().name();
    BiPredicate<String, String> may =
        (verb, resource) -> {
          // A right to create is never limited to a name.
          var action =
              AccessReviews.action(verb, resource, namespace)
                  .edit()
                  .withName(verb.equals("get") ? name : null);
          return reviews.allows(writer, action.build());
        };
    BooleanSupplier maySource =
        () ->
            reviews.allows(
                writer,
                AccessReviews.action("create", "datavolumes", namespace)
                    .edit()
                    .withGroup(Cdi.GROUP)
                    .withSubresource("source")
                    .withName(name)
                    .build());
    return switch (permission.kind()) {
      case CLAIM ->
          maySource.getAsBoolean() || (rule.podRightsSuffice() && may.test("create", "pods"));
      case SNAPSHOT ->
          maySource.getAsBoolean()
              || (rule.podRightsSuffice()
                  && may.test("create", "pods")
                  && may.test("create", "pvcs"));
      case SECRET -> may.test("get", "secrets") || may.test("create", "pods");
      case SERVICE_ACCOUNT -> may.test("get", "serviceaccounts") || may.test("create", "pods");
    };
  }

  private static String refusal(UserInfo writer, Permission permission) {
    String namespace = permission.object().namespace();
    String remedy =
        switch (permission.kind()) {
          case CLAIM, SNAPSHOT ->
              "It takes a Role there that allows create on datavolumes/source in group "
                  + Cdi.GROUP
                  + ", such as: kubectl -n "
                  + namespace
                  + " create rolebinding clone-source --clusterrole=cdi.kubevirt.io:clone-sourcer --user=USER";
          case SECRET, SERVICE_ACCOUNT ->
              "It takes the right to read it, or to create pods, in namespace " + namespace + ".";
        };
    return "User " + writer.getUsername() + " may not use " + permission.describe() + ". " + remedy;
  }
}
