package io.decant.access;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.cluster.Stale;
import io.decant.reconcile.Halt;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A grant is the admission check's signed word that a request's writer held certain rights. Without
 * one, a request that needs rights is refused, so a check that was skipped fails closed.
 *
 * <p>Its form is {@code <epoch second>;<need>,...;<signature>}.
 */
public final class Grants {
  /** A new object has no UID at admission, so its grant is tied to its name and this moment. */
  private static final Duration CREATION_WINDOW = Duration.ofMinutes(2);

  private final Signer signer;
  private final Optional<String> installation;

  /**
   * Anyone can call the webhook and claim to be anyone. What they obtain is useless while the check
   * is installed, since it replaces the grant on every write, and void at any other time, since it
   * names that {@code installation}.
   */
  Grants(Signer signer, Optional<String> installation) {
    this.signer = signer;
    this.installation = installation;
  }

  String issue(HasMetadata request, boolean exists, String asked, List<Need> needs, Instant now) {
    if (installation.isEmpty()) {
      throw new Stale("The admission check is not installed.");
    }
    String body =
        now.getEpochSecond()
            + ";"
            + needs.stream().map(Need::token).collect(Collectors.joining(","));
    return body
        + ";"
        + signer.sign(parts(request, exists ? byUid(request) : byName(request), asked, body));
  }

  /** Halts unless the request's grant covers every need. */
  public void require(HasMetadata request, String asked, List<Need> needs) {
    if (needs.isEmpty()) {
      return;
    }
    Set<String> granted = granted(request, asked);
    for (Need need : needs) {
      if (!granted.contains(need.token()) && !granted.contains(need.widened().token())) {
        throw Halt.retry(
            "Unauthorized",
            "The admission check has not authorized "
                + request.getKind()
                + " "
                + Meta.key(request)
                + " to use "
                + need.describe()
                + ". It was written while the check was absent, or its source has changed since:"
                + " create it again.");
      }
    }
  }

  private Set<String> granted(HasMetadata request, String asked) {
    String[] fields = Meta.annotation(request, Annotations.GRANT).orElse("").split(";", -1);
    if (fields.length != 3 || !fields[0].matches("\\d{1,12}")) {
      return Set.of();
    }
    String body = fields[0] + ";" + fields[1];
    Duration age =
        Duration.between(Instant.ofEpochSecond(Long.parseLong(fields[0])), Meta.created(request));
    boolean valid =
        signer.signed(fields[2], parts(request, byUid(request), asked, body))
            || (age.abs().compareTo(CREATION_WINDOW) <= 0
                && signer.signed(fields[2], parts(request, byName(request), asked, body)));
    return valid ? Set.copyOf(List.of(fields[1].split(",", -1))) : Set.of();
  }

  private Object[] parts(HasMetadata request, String subject, String asked, String body) {
    return new Object[] {
      "grant",
      installation.orElse(""),
      request.getKind(),
      Meta.namespace(request),
      subject,
      asked,
      body
    };
  }

  private static String byUid(HasMetadata request) {
    return "uid:" + Meta.uid(request);
  }

  private static String byName(HasMetadata request) {
    return Meta.text(request.getMetadata().getGenerateName())
        .map(prefix -> "prefix:" + prefix)
        .orElseGet(() -> "name:" + Meta.name(request));
  }
}
