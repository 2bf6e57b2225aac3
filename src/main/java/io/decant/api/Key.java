package io.decant.api;

/** An object's name. The namespace is empty for a cluster-scoped one. */
public record Key(String namespace, String name) {
  public static Key cluster(String name) {
    return new Key("", name);
  }

  /** The inverse of {@link #toString}. */
  public static Key parse(String text) {
    int slash = text.indexOf('/');
    return slash < 0 ? cluster(text) : new Key(text.substring(0, slash), text.substring(slash + 1));
  }

  @Override
  public String toString() {
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }
}
