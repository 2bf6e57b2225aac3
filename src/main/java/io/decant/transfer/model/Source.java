package io.decant.transfer.model;

import io.decant.api.Key;
import io.decant.protocol.ImageSource;
import io.decant.security.grant.Permission;
import java.util.List;

/** Where a claim's data comes from. */
public sealed interface Source permits RemoteImage, Source.Stored, Source.Upload {
  /** For status and events: never a credential or a URL's query. */
  String describe();

  /** What a requester in {@code namespace} must be entitled to. */
  List<Permission> needs(String namespace);

  /** Whether it is a blank disk. */
  default boolean readsNothing() {
    return this instanceof RemoteImage image && image.kind() == ImageSource.Kind.BLANK;
  }

  /** Whatever a client with a token sends. */
  record Upload() implements Source {
    @Override
    public String describe() {
      return "an upload";
    }

    @Override
    public List<Permission> needs(String namespace) {
      return List.of();
    }
  }

  /** A claim or snapshot in the cluster. */
  record Stored(boolean snapshot, Key key) implements Source {
    public static Stored claim(Key key) {
      return new Stored(false, key);
    }

    public static Stored snapshot(Key key) {
      return new Stored(true, key);
    }

    @Override
    public String describe() {
      return (snapshot ? "snapshot " : "claim ") + key;
    }

    @Override
    public List<Permission> needs(String namespace) {
      return key.namespace().equals(namespace)
          ? List.of()
          : List.of(
              new Permission(snapshot ? Permission.Kind.SNAPSHOT : Permission.Kind.CLAIM, key));
    }
  }
}
