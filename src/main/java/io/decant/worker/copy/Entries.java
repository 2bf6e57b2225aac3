package io.decant.worker.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.decant.worker.os.Stat;
import io.decant.worker.tree.Entry;
import java.nio.ByteBuffer;
import java.util.List;

/** A tree's entries as frame payloads. They are binary because names are bytes, and many. */
final class Entries {
  static final int MAX_BYTES = 16 << 10;

  private static final List<Entry.Kind> KINDS = List.of(Entry.Kind.values());

  private Entries() {}

  static ByteBuffer encode(Entry entry, ByteBuffer into) {
    Stat.Attributes attributes = entry.attributes();
    into.clear().putInt(KINDS.indexOf(entry.kind())).putLong(entry.size());
    into.putInt(attributes.mode()).putInt(attributes.uid()).putInt(attributes.gid());
    into.putLong(attributes.modifiedSeconds()).putInt(attributes.modifiedNanos());
    into.putInt(entry.path().length()).put(entry.path().getBytes(ISO_8859_1));
    return into.put(entry.link().getBytes(ISO_8859_1)).flip();
  }

  static Entry decode(ByteBuffer from) {
    Entry.Kind kind = KINDS.get(from.getInt());
    long size = from.getLong();
    var attributes =
        new Stat.Attributes(
            from.getInt(), from.getInt(), from.getInt(), from.getLong(), from.getInt());
    int pathLength = from.getInt();
    var bytes = new byte[from.remaining()];
    from.get(bytes);
    String names = new String(bytes, ISO_8859_1);
    return new Entry(
        kind, names.substring(0, pathLength), attributes, size, names.substring(pathLength));
  }
}
