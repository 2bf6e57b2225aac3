package io.decant.kube.cache;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Trims each item of a list as it arrives. The client holds a whole page of a list in memory before
 * it reads any of it, and a page may be hundreds of megabytes.
 */
public final class ListTrimmer implements Interceptor {
  private final CacheTrimmer trimmer;

  public ListTrimmer(CacheTrimmer trimmer) {
    this.trimmer = trimmer;
  }

  @Override
  public AsyncBody.Consumer<List<ByteBuffer>> consumer(
      AsyncBody.Consumer<List<ByteBuffer>> client, HttpRequest request) {
    // Only the first read of a cache is paged.
    if (!String.valueOf(request.uri().getQuery()).contains("limit=")) {
      return client;
    }
    return CacheTrimmer.KINDS.stream()
        .filter(kind -> request.uri().getPath().endsWith("/" + HasMetadata.getPlural(kind)))
        .findAny()
        .map(kind -> new Items(item -> trimmer.listItem(HasMetadata.getKind(kind), item)))
        .<AsyncBody.Consumer<List<ByteBuffer>>>map(
            items -> (chunks, body) -> client.consume(List.of(items.rewrite(chunks)), body))
        .orElse(client);
  }

  /**
   * Finds the objects in a top-level array by counting brackets. The JSON library's own parser for
   * partial input would have to copy every token once more.
   */
  static final class Items {
    private static final int ITEM_DEPTH = 3;

    private final UnaryOperator<byte[]> rewrite;
    private final ByteArrayOutputStream item = new ByteArrayOutputStream();
    private int depth;
    private boolean inItem;
    private boolean inString;
    private boolean escaped;

    Items(UnaryOperator<byte[]> rewrite) {
      this.rewrite = rewrite;
    }

    /** Everything so far, up to the item that is incomplete. */
    ByteBuffer rewrite(List<ByteBuffer> chunks) {
      var out = new ByteArrayOutputStream();
      for (ByteBuffer chunk : chunks) {
        byte[] bytes = new byte[chunk.remaining()];
        chunk.get(bytes);
        int from = 0;
        for (int at = 0; at < bytes.length; at++) {
          int step = step(bytes[at]);
          if (step > 0 && depth == ITEM_DEPTH && bytes[at] == '{') {
            out.write(bytes, from, at - from);
            from = at;
            inItem = true;
          } else if (step < 0 && depth < ITEM_DEPTH && inItem) {
            item.write(bytes, from, at + 1 - from);
            out.writeBytes(rewrite.apply(item.toByteArray()));
            item.reset();
            from = at + 1;
            inItem = false;
          }
        }
        (inItem ? item : out).write(bytes, from, bytes.length - from);
      }
      return ByteBuffer.wrap(out.toByteArray());
    }

    /** How the byte changes the depth. */
    private int step(byte next) {
      if (inString) {
        inString = escaped || next != '"';
        escaped = !escaped && next == '\\';
        return 0;
      }
      inString = next == '"';
      int step = next == '{' || next == '[' ? 1 : next == '}' || next == ']' ? -1 : 0;
      depth += step;
      return step;
    }
  }
}
