package io.decant.worker.copy;

import io.decant.protocol.Job;
import io.decant.worker.os.OpenFile;
import io.decant.worker.sink.Workspace;
import io.decant.worker.status.Progress;
import io.decant.worker.tree.Entry;
import io.decant.worker.tree.TreeReader;
import io.decant.worker.tree.TreeWriter;
import java.io.IOException;

/** Clones between two volumes of one pod. */
public final class LocalCopy {
  private LocalCopy() {}

  public static void run(Job.Copy job, Progress progress) throws IOException {
    try (var source = new SourceVolume(job.source())) {
      if (DiskClone.suits(source.offer(), job.target())) {
        copyDisk(source, job, progress);
      } else {
        copyTree(source.tree(), job, progress);
      }
    }
  }

  private static void copyDisk(SourceVolume source, Job.Copy job, Progress progress)
      throws IOException {
    try (var clone = new DiskClone(job.target(), source.offer(), progress)) {
      clone.fill(
          from -> {
            source.begin(from);
            if (from.position() > 0 || !clone.reflink(source.disk())) {
              source.readDisk(from, clone, progress);
            }
            source.requireUnchanged();
          },
          job.preserveOwnership());
    }
  }

  private static void copyTree(TreeReader source, Job.Copy job, Progress progress)
      throws IOException {
    try (Workspace volume = Workspace.inspect(job.target())) {
      if (volume.isFilled()) {
        return;
      }
      TreeReader.Survey before = source.survey();
      progress.total(before.bytes());
      try (var tree = new TreeWriter(volume, job.preserveOwnership())) {
        source.read(
            before,
            new TreeReader.Visitor() {
              @Override
              public void entry(Entry entry) throws IOException {
                tree.add(entry);
              }

              @Override
              public void file(Entry entry, OpenFile content) throws IOException {
                long before = progress.done();
                tree.addFile(
                    entry, file -> file.copy(content, (_, length) -> progress.advance(length)));
                progress.jumpTo(before + entry.size());
              }
            });
        tree.commit();
      }
    }
  }
}
