package io.decant.security.grant;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.runtime.Stale;
import io.decant.security.pki.Signer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Writes and reads grants. A grant is the admission check's signed word that a request's writer
 * held certain rights. Its form is {@code <epoch second or
 * "confirmed">;<permission>,...;<signature>}.
 *
 * <p>Anyone can call the webhook and claim to be anyone, so what it issues is provisional, and
 * names the check's {@code installation}. While that exists, the API server has the grant replaced
 * on every write, so a provisional grant on a stored object is one that the API server asked for.
 * Only such a grant is confirmed, and a confirmed one outlives the installation.
 */
record GrantSigner(Signer signer, Optional<String> installation) {
  private static final String CONFIRMED = "confirmed";

  /** A new object has no UID at admission, so its grant is tied to its name and this moment. */
  private static final Duration CREATION_WINDOW = Duration.ofMinutes(2);

  /** A grant whose signature holds. */
  record Grant(boolean confirmed, List<String> permissions) {
    boolean covers(Permission permission) {
      return permissions.contains(permission.token())
          || permissions.contains(permission.widened().token());
    }
  }

  String issue(
      HasMetadata request, boolean exists, String asked, List<Permission> held, Instant now) {
    if (installation.isEmpty()) {
      throw new Stale("The admission check is not installed.");
    }
    String body =
        now.getEpochSecond()
            + ";"
            + held.stream().map(Permission::token).collect(Collectors.joining(","));
    String subject = exists ? byUid(request) : byName(request);
    return body + ";" + signer.sign(provisionalParts(request, subject, asked, body));
  }

  /** Only for a request as it is stored, and the grant that it carries there. */
  String confirm(HasMetadata stored, String asked, Grant grant) {
    String body = CONFIRMED + ";" + String.join(",", grant.permissions());
    return body + ";" + signer.sign(confirmedParts(stored, asked, body));
  }

  /** Empty if the request carries no grant, or one that is void. */
  Optional<Grant> read(HasMetadata request, String asked) {
    String[] fields = Meta.annotation(request, Annotations.GRANT).orElse("").split(";", -1);
    if (fields.length != 3) {
      return Optional.empty();
    }
    String body = fields[0] + ";" + fields[1];
    boolean confirmed = fields[0].equals(CONFIRMED);
    boolean valid =
        confirmed
            ? signer.signed(fields[2], confirmedParts(request, asked, body))
            : signer.signed(fields[2], provisionalParts(request, byUid(request), asked, body))
                || (issuedAtCreation(request, fields[0])
                    && signer.signed(
                        fields[2], provisionalParts(request, byName(request), asked, body)));
    return valid
        ? Optional.of(new Grant(confirmed, List.of(fields[1].split(",", -1))))
        : Optional.empty();
  }

  private static boolean issuedAtCreation(HasMetadata request, String second) {
    return second.matches("\\d{1,12}")
        && Duration.between(Instant.ofEpochSecond(Long.parseLong(second)), Meta.created(request))
                .abs()
                .compareTo(CREATION_WINDOW)
            <= 0;
  }

  private Object[] provisionalParts(
      HasMetadata request, String subject, String asked, String body) {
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

  private static Object[] confirmedParts(HasMetadata request, String asked, String body) {
    return new Object[] {
      "confirmed grant", request.getKind(), Meta.key(request), Meta.uid(request), asked, body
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
