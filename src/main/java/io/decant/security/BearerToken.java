package io.decant.security;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads an Authorization header. */
public final class BearerToken {
  private static final Pattern HEADER = Pattern.compile("(?i)\\s*Bearer\\s+(\\S+)\\s*");

  private BearerToken() {}

  public static Optional<String> token(@Nullable String authorization) {
    return Optional.ofNullable(authorization)
        .map(HEADER::matcher)
        .filter(Matcher::matches)
        .map(header -> header.group(1));
  }
}
