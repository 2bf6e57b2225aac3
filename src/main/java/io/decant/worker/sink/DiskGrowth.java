package io.decant.worker.sink;

import io.decant.protocol.Job;
import io.decant.protocol.Volume;
import io.decant.worker.os.Directory;
import io.decant.worker.os.OpenFile;
import io.decant.worker.os.OsError;
import io.decant.worker.os.Stat;
import io.decant.worker.status.Progress;
import java.io.IOException;

/** Runs a {@link Job.GrowDisk}. */
public final class DiskGrowth {
  private DiskGrowth() {}

  public static void run(Job.GrowDisk job, Progress progress) throws IOException {
    try (Directory root = Directory.at(job.volume().path())) {
      Stat disk = root.find(Volume.DISK_FILE);
      if (disk == null || disk.type() != Stat.REGULAR || disk.size() >= job.diskBytes()) {
        return;
      }
      try (OpenFile file = root.openOrCreate(Volume.DISK_FILE)) {
        file.resize(job.diskBytes());
        file.sync();
      }
    } catch (OsError e) {
      if (!e.isDenied()) {
        throw e;
      }
      // The clone is whole, and its files keep their owners.
      progress.warn(
          "DiskNotGrown", "The disk keeps the size of its source: " + e.getMessage() + ".");
    }
  }
}
