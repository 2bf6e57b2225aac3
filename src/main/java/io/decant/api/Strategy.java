package io.decant.api;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A way to clone, by the name that upstream's fields and annotations give it. */
public enum Strategy {
  COPY("copy"),
  SNAPSHOT("snapshot"),
  CSI_CLONE("csi-clone");

  static final String PATTERN = "^(copy|snapshot|csi-clone)$";

  private final String text;

  Strategy(String text) {
    this.text = text;
  }

  public String text() {
    return text;
  }

  public static Optional<Strategy> parse(@Nullable String text) {
    return Meta.text(text)
        .flatMap(name -> Stream.of(values()).filter(s -> s.text.equalsIgnoreCase(name)).findAny());
  }
}
