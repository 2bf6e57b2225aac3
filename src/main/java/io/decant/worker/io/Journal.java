package io.decant.worker.io;

import io.decant.worker.os.Memory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * The headers and tables that were read from a stream, in the order of their reading. A worker that
 * resumes cannot go back for them, so its parsers are given the same bytes from here.
 */
public final class Journal {
  /** The most that a saved state takes. The tables of some hundred GiB compress to this. */
  public static final int MAX_BYTES = 4 * Memory.MIB;

  private final Function<String, byte[]> stored;
  private String version = "";
  private ByteArrayOutputStream compressed = new ByteArrayOutputStream();
  private @Nullable DataOutputStream recording;
  private @Nullable Replay replay;
  private int reads;

  /** Fills a buffer from the stream, as far as that goes. */
  public interface Read {
    void into(ByteBuffer buffer) throws IOException;
  }

  /** {@code fetchFrom} is the first byte of the fetched file that a later worker needs. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Saved(byte[] state, long fetchFrom) {}

  private record Replay(int reads, DataInputStream bytes, DataInputStream layers) {}

  /** {@code stored} gives the state that was saved for a version of the file, or no bytes. */
  public Journal(Function<String, byte[]> stored) {
    this.stored = stored;
  }

  /** One that keeps nothing. */
  public static Journal unused() {
    return new Journal(_ -> new byte[0]);
  }

  /** The version that a saved state belongs to. */
  public static String versionOf(byte[] state) throws IOException {
    return new DataInputStream(new ByteArrayInputStream(state)).readUTF();
  }

  /** Starts on a file. The version is equal between workers only if the bytes are, or empty. */
  public synchronized void begin(String fileVersion) throws IOException {
    stop();
    if (fileVersion.isEmpty()) {
      return;
    }
    version = fileVersion;
    recording = new DataOutputStream(new DeflaterOutputStream(compressed, true));
    byte[] state = stored.apply(version);
    if (state.length > 0) {
      var in = new DataInputStream(new ByteArrayInputStream(state));
      in.readUTF();
      int count = in.readInt();
      var bytes = new InflaterInputStream(new ByteArrayInputStream(RestartWriter.readSized(in)));
      replay = new Replay(count, new DataInputStream(bytes), in);
    }
  }

  /** For a file that resumes without it, or not at all. */
  public synchronized void stop() throws IOException {
    if (recording != null) {
      recording.close();
    }
    version = "";
    compressed = new ByteArrayOutputStream();
    recording = null;
    replay = null;
    reads = 0;
  }

  /** Empty unless it is recording. */
  public synchronized String version() {
    return version;
  }

  /** Whether it began with an earlier worker's state. */
  public synchronized boolean isResumed() {
    return replay != null;
  }

  /** Fills the buffer as {@code read} does, or did for an earlier worker. */
  public void fill(ByteBuffer into, Read read) throws IOException {
    int start = into.position();
    if (!replayInto(into)) {
      read.into(into);
    }
    record(into.slice(start, into.position() - start));
  }

  private synchronized boolean replayInto(ByteBuffer into) throws IOException {
    if (replay == null || reads >= replay.reads()) {
      return false;
    }
    into.put(RestartWriter.readSized(replay.bytes()));
    return true;
  }

  private synchronized void record(ByteBuffer read) throws IOException {
    reads++;
    if (recording != null && compressed.size() <= MAX_BYTES) {
      var bytes = new byte[read.remaining()];
      read.get(bytes);
      recording.writeInt(bytes.length);
      recording.write(bytes);
    }
  }

  /** All that a later worker needs to go on at an offset of the innermost layer, if it can. */
  public synchronized Optional<Saved> save(ByteSource innermost, long offset) throws IOException {
    var layerBytes = new ByteArrayOutputStream();
    var layers = new RestartWriter(layerBytes);
    layers.writeLong(offset);
    if (recording == null
        || compressed.size() > MAX_BYTES
        || !innermost.saveRestart(offset, layers)) {
      return Optional.empty();
    }
    recording.flush();
    var state = new ByteArrayOutputStream();
    var out = new RestartWriter(state);
    out.writeUTF(version);
    out.writeInt(reads);
    out.writeSized(compressed.toByteArray());
    layerBytes.writeTo(out);
    return state.size() > MAX_BYTES
        ? Optional.empty()
        : Optional.of(new Saved(state.toByteArray(), layers.fetchFrom()));
  }

  /** Moves the layers to where the earlier worker saved them. */
  public void restart(ByteSource innermost) throws IOException {
    DataInput layers = Objects.requireNonNull(replay).layers();
    innermost.restartAt(layers.readLong(), layers);
  }
}
