package io.decant.access;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.Meta;
import io.decant.reconcile.Halt;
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
  private final Reviews reviews;
  private final Identity identity;

  @Inject
  Admission(Reviews reviews, Identity identity) {
    this.reviews = reviews;
    this.identity = identity;
  }

  /**
   * The grant that the request must carry, if any; whatever its writer put there does not count.
   * Throws {@link Halt} to refuse it.
   */
  public Optional<String> admit(
      Gate gate, UserInfo writer, HasMetadata request, @Nullable HasMetadata before) {
    String asked = gate.asked(request);
    if (before != null && asked.equals(gate.asked(before))) {
      // Whoever changes something else neither needs rights nor lends any.
      return Meta.annotation(before, Annotations.GRANT);
    }
    Gate.Demand demand = gate.demand(request);
    for (Need need : demand.required()) {
      if (!holds(writer, need, gate)) {
        throw Halt.failed("Unauthorized", refusal(writer, need));
      }
    }
    List<Need> held =
        Stream.concat(
                demand.required().stream(),
                demand.optional().stream().filter(need -> holds(writer, need, gate)))
            .toList();
    return held.isEmpty()
        ? Optional.empty()
        : Optional.of(identity.grants().issue(request, before != null, asked, held, Instant.now()));
  }

  private boolean holds(UserInfo writer, Need need, Gate gate) {
    String namespace = need.object().namespace();
    String name = need.object().name().equals(Need.ANY) ? null : need.object().name();
    BiPredicate<String, String> may =
        (verb, resource) -> {
          // A right to create is never limited to a name.
          var action =
              Reviews.action(verb, resource, namespace)
                  .edit()
                  .withName(verb.equals("get") ? name : null);
          return reviews.allows(writer, action.build());
        };
    BooleanSupplier maySource =
        () ->
            reviews.allows(
                writer,
                Reviews.action("create", "datavolumes", namespace)
                    .edit()
                    .withGroup(Cdi.GROUP)
                    .withSubresource("source")
                    .withName(name)
                    .build());
    return switch (need.kind()) {
      case CLAIM ->
          maySource.getAsBoolean() || (gate.podRightsSuffice() && may.test("create", "pods"));
      case SNAPSHOT ->
          maySource.getAsBoolean()
              || (gate.podRightsSuffice()
                  && may.test("create", "pods")
                  && may.test("create", "pvcs"));
      case SECRET -> may.test("get", "secrets") || may.test("create", "pods");
      case SERVICE_ACCOUNT -> may.test("get", "serviceaccounts") || may.test("create", "pods");
    };
  }

  private static String refusal(UserInfo writer, Need need) {
    String namespace = need.object().namespace();
    String remedy =
        switch (need.kind()) {
          case CLAIM, SNAPSHOT ->
              "It takes a Role there that allows create on datavolumes/source in group "
                  + Cdi.GROUP
                  + ", such as: kubectl -n "
                  + namespace
                  + " create rolebinding clone-source --clusterrole=cdi.kubevirt.io:clone-sourcer --user=USER";
          case SECRET, SERVICE_ACCOUNT ->
              "It takes the right to read it, or to create pods, in namespace " + namespace + ".";
        };
    return "User " + writer.getUsername() + " may not use " + need.describe() + ". " + remedy;
  }
}
