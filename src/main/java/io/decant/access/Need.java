package io.decant.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.reconcile.Key;
import java.net.URLEncoder;
import java.util.List;
import java.util.Locale;

/** Something a request uses that its writer must be entitled to. */
public record Need(Kind kind, Key object) {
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
  public static List<Need> anySourceIn(String namespace) {
    return List.of(
        new Need(Kind.CLAIM, new Key(namespace, ANY)),
        new Need(Kind.SNAPSHOT, new Key(namespace, ANY)));
  }

  Need widened() {
    return new Need(kind, new Key(object.namespace(), ANY));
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
