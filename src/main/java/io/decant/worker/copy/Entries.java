package io.decant.worker.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.decant.worker.os.Stat;
import io.decant.worker.tree.Entry;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A tree's entries as frame payloads. They are binary because names are bytes, and many. */
final class Entries {
  static final int MAX_BYTES = 256 << 10;

  private static final List<Entry.Kind> KINDS = List.of(Entry.Kind.values());

  private Entries() {}

  static ByteBuffer encode(Entry entry, ByteBuffer into) {
    Stat.Attributes attributes = entry.attributes();
    into.clear().putInt(KINDS.indexOf(entry.kind())).putLong(entry.size());
    into.putInt(attributes.mode()).putInt(attributes.uid()).putInt(attributes.gid());
    into.putLong(attributes.modifiedSeconds()).putInt(attributes.modifiedNanos());
    into.putInt(attributes.extended().size());
    attributes.extended().forEach((key, value) -> put(value, put(key, into)));
    return put(entry.link(), put(entry.path(), into)).flip();
  }

  static Entry decode(ByteBuffer from) {
    Entry.Kind kind = KINDS.get(from.getInt());
    long size = from.getLong();
    var attributes =
        new Stat.Attributes(
            from.getInt(), from.getInt(), from.getInt(), from.getLong(), from.getInt(), Map.of());
    var extended = new HashMap<String, String>();
    for (int count = from.getInt(); count > 0; count--) {
      extended.put(take(from), take(from));
    }
    return new Entry(kind, take(from), attributes.with(extended), size, take(from));
  }

  private static ByteBuffer put(String raw, ByteBuffer into) {
    return into.putInt(raw.length()).put(raw.getBytes(ISO_8859_1));
  }

  private static String take(ByteBuffer from) {
    var bytes = new byte[from.getInt()];
    from.get(bytes);
    return new String(bytes, ISO_8859_1);
  }
}
