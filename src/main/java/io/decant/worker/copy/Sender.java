package io.decant.worker.copy;

import io.decant.protocol.Job;
import io.decant.worker.copy.Link.Signal;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import io.decant.worker.tree.Entry;
import io.decant.worker.tree.Extents;
import io.decant.worker.tree.TreeReader;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The source's end of a copy between two pods. */
public final class Sender implements DiskOutput, TreeReader.Visitor {
  private final Link link;
  private final Progress progress;
  private final ByteBuffer chunk = Memory.allocate(CHUNK);
  private final ByteBuffer encoded = Memory.allocate(Entries.MAX_BYTES);
  private long sentBytes;
  private long sinceListening;

  private Sender(Link link, Progress progress) {
    this.link = link;
    this.progress = progress;
  }

  public static void run(Job.Send job, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    try (Link link = Rendezvous.connect(job, retryPolicy, progress)) {
      link.hold(
          () -> {
            try (var source = new SourceVolume(job.source())) {
              new Sender(link, progress).send(source);
            }
          });
    }
  }

  private void send(SourceVolume source) throws IOException {
    progress.waiting("");
    link.send(Signal.OFFER, source.offer());
    Link.Frame answer = link.receive();
    if (answer.type() == Signal.DONE) {
      return;
    }
    if (answer.type() == Signal.WANT_CHANGES) {
      sendChanges(source);
    } else if (answer.type() == Signal.WANT_TREE) {
      sendTree(source.tree(), this);
    } else {
      progress.total(source.diskBytes());
      Mark from = answer.expect(Signal.WANT_DISK).as(Mark.class);
      source.begin(from);
      link.send(Signal.BEGIN, from.position());
      source.readDisk(from, this, progress);
      source.requireUnchanged();
    }
    link.send(Signal.END, sentBytes);
    link.receive().expect(Signal.DONE);
  }

  private void sendTree(TreeReader tree, TreeReader.Visitor visitor) throws IOException {
    TreeReader.Survey before = tree.survey();
    progress.total(before.bytes());
    link.send(Signal.BEGIN, before.bytes());
    tree.read(before, visitor);
  }

  private void sendChanges(SourceVolume source) throws IOException {
    var changes = new ChangeSender(link, progress);
    if (source.isDevice()) {
      link.send(Signal.BEGIN, source.diskBytes());
      changes.send(source.disk(), source.diskBytes(), source::noteRead);
      source.requireUnchanged();
    } else {
      sendTree(
          source.tree(),
          new TreeReader.Visitor() {
            @Override
            public void entry(Entry entry) throws IOException {
              link.send(Signal.ENTRY, 0, Entries.encode(entry, encoded));
            }

            @Override
            public void file(Entry entry, OpenFile content) throws IOException {
              entry(entry);
              changes.send(content, entry.size(), (_, _) -> {});
            }
          });
    }
    sentBytes = changes.sentBytes();
  }

  @Override
  public ByteBuffer buffer() {
    return chunk;
  }

  @Override
  public void data(long offset, ByteBuffer data) throws IOException {
    sentBytes += data.remaining();
    link.send(Signal.DATA, offset, data);
    listenNowAndThen(data.remaining());
  }

  @Override
  public void mark(Mark mark) throws IOException {
    link.send(Signal.MARK, mark);
    link.throwVerdictIfAny();
  }

  @Override
  public void entry(Entry entry) throws IOException {
    link.send(Signal.ENTRY, 0, Entries.encode(entry, encoded));
    listenNowAndThen(Memory.PAGE);
  }

  @Override
  public void file(Entry entry, OpenFile content) throws IOException {
    entry(entry);
    long before = progress.done();
    Extents.forEach(
        content,
        0,
        entry.size(),
        CHUNK,
        (offset, length) -> {
          data(offset, Extents.read(content, offset, length, chunk));
          progress.advance(length);
        });
    progress.jumpTo(before + entry.size());
  }

  private void listenNowAndThen(int bytes) throws IOException {
    sinceListening += bytes;
    if (sinceListening >= CHUNK) {
      sinceListening = 0;
      link.throwVerdictIfAny();
    }
  }
}
