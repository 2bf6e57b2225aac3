package io.decant.web.status;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.web.Problem;
import io.fabric8.kubernetes.api.model.Quantity;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A request's query parameters. A wrong one is answered with 400 and its name. */
final class Query {
  private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?");

  private final Map<String, List<String>> given;

  Query(Map<String, List<String>> given, List<String> known) {
    this.given = given;
    given.forEach(
        (name, values) -> {
          if (!known.contains(name)) {
            throw Problem.badRequest(
                "There is no parameter " + name + ": use " + String.join(", ", known) + ".");
          }
          if (values.size() > 1) {
            throw Problem.badRequest("The parameter " + name + " is given more than once.");
          }
        });
  }

  Optional<String> text(String name) {
    return given.getOrDefault(name, List.of()).stream().findFirst().flatMap(Meta::text);
  }

  /** {@code parser} answers empty, or throws, for a value that is not what is {@code expected}. */
  <T> Optional<T> parse(String name, String expected, Function<String, Optional<T>> parser) {
    try {
      return text(name).map(value -> parser.apply(value).orElseThrow());
    } catch (IllegalArgumentException | ArithmeticException | NoSuchElementException _) {
      throw Problem.badRequest("The parameter " + name + " must be " + expected + ".");
    }
  }

  Optional<String> choice(String name, List<String> choices) {
    return parse(
        name,
        "one of " + String.join(", ", choices),
        value -> choices.stream().filter(value::equalsIgnoreCase).findFirst());
  }

  boolean flag(String name) {
    return choice(name, List.of("true", "false")).equals(Optional.of("true"));
  }

  Optional<Long> bytes(String name) {
    return parse(
        name,
        "a size such as 10Gi",
        text -> Optional.of(Sizes.bytes(new Quantity(text))).filter(size -> size > 0));
  }

  Optional<String> objectName(String name) {
    return parse(name, "the name of a Kubernetes object", Query::asName);
  }

  Optional<Key> key(String name) {
    return parse(
        name,
        "a namespace and a name, as in images/fedora",
        value -> {
          Key key = Key.parse(value);
          return asName(key.namespace())
              .flatMap(namespace -> asName(key.name()).map(object -> new Key(namespace, object)));
        });
  }

  private static Optional<String> asName(String text) {
    return Optional.of(text.strip().toLowerCase(Locale.ROOT)).filter(NAME.asMatchPredicate());
  }
}
