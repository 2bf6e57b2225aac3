package io.decant.worker.io;

import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.DataInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Digests a whole file. It is read as a stream, so that the bytes which were used are the bytes
 * which were digested, also where two workers' readings overlap.
 */
public class Digested extends Wrapper {
  private static final int MARK_BYTES = Memory.MIB;
  private static final int MAX_MARKS = 2048;

  private final Map<String, Digest> digests = new TreeMap<>();

  /** The digests' states at recent multiples of {@link #MARK_BYTES}. */
  private final TreeMap<Long, List<String>> marks = new TreeMap<>();

  private long digested;

  /** How far an earlier worker had read, and what its digests were there. */
  private long overlapEnd;

  private String overlapValues = "";

  /** The algorithms are those of {@link Checksum}s. */
  public Digested(ByteSource inner, List<String> algorithms) throws Failure {
    super(inner);
    for (String algorithm : algorithms) {
      digests.put(algorithm, new Digest(algorithm));
    }
    marks.put(0L, states());
  }

  /** The digest of what has been read; empty if that algorithm was not asked for. */
  public synchronized Optional<String> value(String algorithm) {
    return Optional.ofNullable(digests.get(algorithm)).map(Digest::value);
  }

  @Override
  protected int readAt(long offset, ByteBuffer into) throws IOException {
    while (digested < offset) {
      if (readAt(digested, discarded(offset - digested)) < 0) {
        return -1;
      }
    }
    int start = into.position();
    inner.seek(offset);
    int count = inner.read(into);
    if (offset + count > digested) {
      int known = (int) (digested - offset);
      digest(into.slice(start + known, count - known));
    }
    return count;
  }

  /** Takes the bytes that follow {@link #digested}. */
  protected synchronized void digest(ByteBuffer bytes) throws Failure {
    while (bytes.hasRemaining()) {
      long stop = Memory.alignUp(digested + 1, MARK_BYTES);
      stop = digested < overlapEnd ? Math.min(stop, overlapEnd) : stop;
      int length = (int) Math.min(bytes.remaining(), stop - digested);
      digests.values().forEach(digest -> digest.update(bytes.slice(bytes.position(), length)));
      Memory.skip(bytes, length);
      digested += length;
      if (digested == overlapEnd && !values().equals(overlapValues)) {
        throw Failure.corrupt("the file differs from the part of it that was read earlier");
      }
      if (digested % MARK_BYTES == 0) {
        marks.put(digested, states());
        marks.headMap(digested - (long) MAX_MARKS * MARK_BYTES).clear();
      }
    }
  }

  final synchronized long digested() {
    return digested;
  }

  final synchronized List<String> states() {
    return digests.values().stream().map(Digest::save).toList();
  }

  final synchronized void setStates(long offset, List<String> states) {
    Iterator<String> each = states.iterator();
    digests.values().forEach(digest -> digest.restore(each.next(), offset));
    digested = offset;
    marks.clear();
    marks.put(offset, states);
  }

  private String values() {
    return digests.values().stream().map(Digest::value).collect(Collectors.joining(" "));
  }

  @Override
  public synchronized boolean saveRestart(long offset, RestartWriter out) throws IOException {
    Map.Entry<Long, List<String>> mark = marks.floorEntry(offset);
    if (mark == null) {
      return false;
    }
    out.writeLong(mark.getKey());
    for (String state : mark.getValue()) {
      out.writeUTF(state);
    }
    out.writeLong(Math.max(digested, overlapEnd));
    out.writeUTF(digested < overlapEnd ? overlapValues : values());
    return inner.saveRestart(mark.getKey(), out);
  }

  @Override
  protected long restore(long offset, DataInput in) throws IOException {
    long mark = in.readLong();
    var states = new ArrayList<String>();
    while (states.size() < digests.size()) {
      states.add(in.readUTF());
    }
    setStates(mark, states);
    overlapEnd = in.readLong();
    overlapValues = in.readUTF();
    inner.restartAt(mark, in);
    return mark;
  }

  @Override
  public long size() {
    return inner.size();
  }
}
