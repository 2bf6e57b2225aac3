package io.decant.worker.copy;

import io.decant.protocol.Job;
import io.decant.worker.copy.Link.Frame;
import io.decant.worker.copy.Link.Signal;
import io.decant.worker.os.Memory;
import io.decant.worker.os.OsError;
import io.decant.worker.sink.Disk;
import io.decant.worker.sink.Workspace;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import io.decant.worker.tree.EarlierCopy;
import io.decant.worker.tree.Entry;
import io.decant.worker.tree.TreeWriter;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The target's end of a copy between two pods. */
public final class Receiver {
  private final Job.Receive job;
  private final Link link;
  private final Progress progress;
  private final ByteBuffer chunk = Memory.allocate(DiskOutput.CHUNK);
  private Frame frame;
  private long receivedBytes;

  private Receiver(Job.Receive job, Link link, Progress progress) throws IOException {
    this.job = job;
    this.link = link;
    this.progress = progress;
    this.frame = link.receive();
  }

  public static void run(Job.Receive job, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    // A target that is sure to be refused is refused now, whether or not the source pod ever
    // starts.
    Disk.forClone(job.target()).close();
    try (Link link = Rendezvous.accept(job, retryPolicy, progress)) {
      link.hold(() -> new Receiver(job, link, progress).receive());
      link.finish(Signal.DONE);
    }
  }

  private void receive() throws IOException {
    progress.waiting("");
    Offer offer = frame.expect(Signal.OFFER).as(Offer.class);
    if (job.update()) {
      update();
    } else if (DiskClone.suits(offer, job.target())) {
      try (var clone = new DiskClone(job.target(), offer, progress)) {
        clone.fill(from -> receiveDisk(clone, from), job.preserveOwnership());
      }
    } else {
      try (Workspace volume = Workspace.inspect(job.target())) {
        if (!volume.isFilled()) {
          receiveTree(volume);
        }
      }
    }
  }

  private void receiveDisk(DiskClone clone, Mark from) throws IOException {
    link.send(Signal.WANT_DISK, from);
    if (link.receive().expect(Signal.BEGIN).number() != from.position()) {
      throw Failure.retry("ProtocolError", "the source did not begin where it was asked to");
    }
    while (next(clone.buffer()) != Signal.END) {
      if (frame.type() == Signal.MARK) {
        Mark mark = frame.as(Mark.class);
        clone.mark(mark);
        progress.jumpTo(mark.position());
      } else {
        progress.jumpTo(frame.expect(Signal.DATA).number());
        count();
        clone.data(frame.number(), frame.payload());
      }
    }
    checkCount(receivedBytes);
  }

  private void receiveTree(Workspace volume) throws IOException {
    link.send(Signal.WANT_TREE, 0);
    progress.total(link.receive().expect(Signal.BEGIN).number());
    try (var tree = new TreeWriter(volume, job.preserveOwnership())) {
      next(chunk);
      while (frame.type() != Signal.END) {
        Entry entry = Entries.decode(frame.expect(Signal.ENTRY).payload());
        if (entry.kind() == Entry.Kind.FILE) {
          long before = progress.done();
          tree.addFile(entry, this::receiveContent);
          progress.jumpTo(before + entry.size());
        } else {
          tree.add(entry);
          next(chunk);
        }
      }
      checkCount(receivedBytes);
      tree.commit();
    }
  }

  /** The source has the target's volume mode. */
  private void update() throws IOException {
    link.send(Signal.WANT_CHANGES, 0);
    long bytes = link.receive().expect(Signal.BEGIN).number();
    progress.total(bytes);
    var changes = new ChangeReceiver(link, progress);
    if (job.target().volume().block()) {
      changes.updateDevice(job.target().volume().path(), bytes);
      next(chunk);
      checkCount(changes.receivedBytes());
      return;
    }
    try (Workspace volume = Workspace.inspect(job.target());
        var earlier = new EarlierCopy(volume)) {
      try (var tree = new TreeWriter(volume, job.preserveOwnership())) {
        updateTree(tree, earlier, changes);
      } catch (OsError e) {
        if (e.isOutOfSpace() && earlier.discard()) {
          throw Failure.retry(
              "IOError",
              "the volume has no room for the changes beside its earlier copy, so all is sent again");
        }
        throw e;
      }
    }
  }

  private void updateTree(TreeWriter tree, EarlierCopy earlier, ChangeReceiver changes)
      throws IOException {
    while (next(chunk) != Signal.END) {
      Entry entry = Entries.decode(frame.expect(Signal.ENTRY).payload());
      if (entry.kind() == Entry.Kind.FILE) {
        tree.updateFile(
            entry, earlier, output -> changes.update(output.file(), entry.size(), output::write));
      } else {
        tree.add(entry);
      }
    }
    checkCount(changes.receivedBytes());
    tree.commit();
  }

  private void receiveContent(TreeWriter.Output file) throws IOException {
    while (next(chunk) == Signal.DATA) {
      count();
      file.write(frame.number(), frame.payload());
    }
  }

  private Signal next(ByteBuffer data) throws IOException {
    frame = link.receive(data);
    return frame.type();
  }

  private void count() {
    receivedBytes += frame.payload().remaining();
    progress.advance(frame.payload().remaining());
  }

  private void checkCount(long received) throws Failure {
    if (frame.expect(Signal.END).number() != received) {
      throw Failure.retry(
          "VerifyFailed", frame.number() + " bytes were sent and " + received + " received");
    }
  }
}
