package io.decant.worker.copy;

import static io.decant.worker.copy.BlockDigests.WINDOW;
import static io.decant.worker.copy.DiskOutput.CHUNK;

import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import io.decant.worker.tree.WriteVerifier;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Makes a file equal to its source by the blocks that differ. It goes by what the file holds, so it
 * may be cut off at any point and run again.
 */
final class ChangeReceiver {
  private final Link link;
  private final Progress progress;
  private final BlockDigests digests;
  private final ByteBuffer chunk = Memory.allocate(CHUNK);
  private final ByteBuffer zeros = Memory.allocate(CHUNK);
  private long receivedBytes;

  /** Writes to the file, and sees that the write is verified. */
  interface Writer {
    void write(long offset, ByteBuffer data) throws IOException;
  }

  ChangeReceiver(Link link, Progress progress) throws Failure {
    this.link = link;
    this.progress = progress;
    this.digests = new BlockDigests();
  }

  long receivedBytes() {
    return receivedBytes;
  }

  /** The device's first {@code size} bytes are the copy. */
  void updateDevice(String path, long size) throws IOException {
    try (OpenFile device = OpenFile.forWriting(path);
        var verifier = new WriteVerifier(device::sync)) {
      if (size > device.size()) {
        throw Failure.tooSmall("", size, device.size());
      }
      update(
          device,
          size,
          (offset, data) -> {
            device.write(data, offset);
            verifier.wrote(device, offset, data);
          });
      verifier.finish();
    }
  }

  void update(OpenFile file, long size, Writer writer) throws IOException {
    long before = progress.done();
    for (long from = 0; from < size; from += WINDOW) {
      long to = Math.min(size, from + WINDOW);
      digests.read(file, from, to, (_, _) -> {});
      link.send(Link.Signal.DIGESTS, from, digests.encode());
      for (Link.Frame frame = link.receive(chunk);
          frame.type() != Link.Signal.END_OF_WINDOW;
          frame = link.receive(chunk)) {
        apply(frame, file, size, writer);
      }
      progress.jumpTo(before + to);
    }
  }

  private void apply(Link.Frame frame, OpenFile file, long size, Writer writer) throws IOException {
    boolean clears = frame.type() == Link.Signal.ZEROS;
    ByteBuffer data =
        clears
            ? zeros.slice(0, frame.payload().getInt())
            : frame.expect(Link.Signal.DATA).payload();
    int length = data.remaining();
    if (frame.number() < 0 || frame.number() > size - length) {
      throw Failure.retry("ProtocolError", "the source sent data beyond its file");
    }
    if (!clears || !file.punch(frame.number(), length)) {
      writer.write(frame.number(), data);
      progress.advance(length);
    }
    receivedBytes += clears ? 0 : length;
  }
}
