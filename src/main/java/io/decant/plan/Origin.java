package io.decant.plan;

import io.decant.access.Need;
import io.decant.reconcile.Key;
import java.util.List;
import java.util.Optional;

/** Where a claim's data comes from. */
public sealed interface Origin permits Image, Origin.Stored, Origin.Upload {
  /** For status and events: never a credential or a URL's query. */
  String describe();

  /** What a requester in {@code namespace} must be entitled to. */
  List<Need> needs(String namespace);

  /** Whatever a client with a token sends. */
  record Upload() implements Origin {
    @Override
    public String describe() {
      return "an upload";
    }

    @Override
    public List<Need> needs(String namespace) {
      return List.of();
    }
  }

  /** A claim or snapshot in the cluster. */
  record Stored(boolean snapshot, Key key) implements Origin {
    public static Stored claim(Key key) {
      return new Stored(false, key);
    }

    public static Stored snapshot(Key key) {
      return new Stored(true, key);
    }

    /** The inverse of {@link #describe}. */
    public static Optional<Stored> parse(String text) {
      return Optional.of(text.split(" ", 2))
          .filter(words -> words.length == 2 && words[0].matches("claim|snapshot"))
          .map(words -> new Stored(words[0].equals("snapshot"), Key.parse(words[1])));
    }

    @Override
    public String describe() {
      return (snapshot ? "snapshot " : "claim ") + key;
    }

    @Override
    public List<Need> needs(String namespace) {
      return key.namespace().equals(namespace)
          ? List.of()
          : List.of(new Need(snapshot ? Need.Kind.SNAPSHOT : Need.Kind.CLAIM, key));
    }
  }
}
