package io.decant.security.grant;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.api.Key;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;

/** Something a request uses that its writer must be entitled to. */
public record Permission(Kind kind, Key object) {
  /** As a name: every object of the kind in the namespace. */
  public static final String ANY = "*";

  /** What is used. */
  public enum Kind {
    CLAIM,
    SNAPSHOT,
    SECRET,
    SERVICE_ACCOUNT
  }

  /** Whatever a source in this namespace may turn out to name there. */
  public static List<Permission> anySourceIn(String namespace) {
    return List.of(
        new Permission(Kind.CLAIM, new Key(namespace, ANY)),
        new Permission(Kind.SNAPSHOT, new Key(namespace, ANY)));
  }

  boolean isSource() {
    return kind == Kind.CLAIM || kind == Kind.SNAPSHOT;
  }

  Permission widened() {
    return new Permission(kind, new Key(object.namespace(), ANY));
  }

  /** As a grant lists it. */
  String token() {
    return kind + ":" + URLEncoder.encode(object.toString(), UTF_8).replace("%2F", "/");
  }

  String describe() {
    String noun = kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
    return object.name().equals(ANY)
        ? "any " + noun + " in namespace " + object.namespace()
        : "the " + noun + " " + object;
  }
}
