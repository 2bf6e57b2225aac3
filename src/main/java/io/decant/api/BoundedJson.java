package io.decant.api;

import java.util.Set;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads JSON that a tenant wrote into a tree of bounded size. A megabyte of text can otherwise take
 * forty of heap. An object's identity survives any cut, and its {@code managedFields} never do.
 */
public final class BoundedJson {
  /** Twice what the API server accepts for an object, since an admission request carries two. */
  private static final int LONGEST = 7 << 20;

  private static final int DEEPEST = 32;

  /** About what a value and its entry take in the heap, without their text. */
  private static final long BYTES_PER_VALUE = 64;

  private static final Set<String> IDENTITY =
      Set.of(
          "apiVersion",
          "kind",
          "metadata",
          "namespace",
          "name",
          "uid",
          "resourceVersion",
          "creationTimestamp",
          "deletionTimestamp");

  /** Whatever the API server stores must parse, or one object would fail a whole list. */
  public static final JsonMapper JSON =
      new JsonMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder()
                      .maxDocumentLength(LONGEST)
                      .maxNameLength(LONGEST)
                      .maxNestingDepth(20_000)
                      .build())
              .build());

  private final JsonParser in;
  private final long budget;
  private long left;
  private boolean whole = true;

  /** {@code budget} is in bytes of heap. An object's status has as much again. */
  public BoundedJson(JsonParser in, long budget) {
    this.in = in;
    this.budget = budget;
    this.left = budget;
  }

  /** The value at the parser's current token. */
  public JsonNode read() {
    return read("", 0);
  }

  /** Whether nothing had to be cut. */
  public boolean isWhole() {
    return whole;
  }

  /** About how many bytes of heap the tree takes, and the object that is bound from it. */
  public static long weight(JsonNode tree) {
    long bytes = BYTES_PER_VALUE + (tree.isString() ? tree.stringValue().length() : 0);
    for (String name : tree.propertyNames()) {
      bytes += name.length();
    }
    for (JsonNode child : tree) {
      bytes += weight(child);
    }
    return bytes;
  }

  private JsonNode read(String name, int depth) {
    left -= BYTES_PER_VALUE + name.length();
    if (in.currentToken() == JsonToken.START_OBJECT) {
      return readObject(name, depth);
    }
    if (in.currentToken() == JsonToken.START_ARRAY) {
      ArrayNode items = JSON.createArrayNode();
      while (in.nextToken() != JsonToken.END_ARRAY) {
        if (fits(depth)) {
          items.add(read("", depth + 1));
        }
      }
      return items;
    }
    left -= in.getStringLength();
    return in.currentToken() == JsonToken.VALUE_STRING
        ? JSON.stringNode(in.getString())
        : in.readValueAsTree();
  }

  private JsonNode readObject(String name, int depth) {
    ObjectNode fields = JSON.createObjectNode();
    for (String field = in.nextName(); field != null; field = in.nextName()) {
      in.nextToken();
      if (depth == 0 && field.equals("status")) {
        left = budget;
      }
      if (name.equals("metadata") && field.equals("managedFields")) {
        in.skipChildren();
      } else if ((depth <= 1 && IDENTITY.contains(field)) || fits(depth)) {
        fields.set(field, read(field, depth + 1));
      }
    }
    return fields;
  }

  /** Skips the current value if it does not. */
  private boolean fits(int depth) {
    boolean fits = left > 0 && depth < DEEPEST;
    if (!fits) {
      whole = false;
      in.skipChildren();
    }
    return fits;
  }
}
