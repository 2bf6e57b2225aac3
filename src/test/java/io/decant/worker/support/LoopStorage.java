package io.decant.worker.support;

import io.decant.protocol.Target;
import io.decant.protocol.Volume;
import java.util.ArrayDeque;
import java.util.Deque;

/** Loop devices and mounted filesystems that last for one test. Needs root. */
public final class LoopStorage implements AutoCloseable {
  private final WorkerFixture fixture;
  private final Deque<String> undo = new ArrayDeque<>();

  public LoopStorage(WorkerFixture fixture) {
    this.fixture = fixture;
  }

  /** A loop device over the file that the script makes. */
  public Target device(String file, String script) {
    String path = fixture.sh(script + "; losetup --find --show $1", file);
    undo.push("losetup -d " + path);
    return new Target(new Volume(path, true), "claim-1", "claim", false, 0, 0.06, 0, false);
  }

  /** {@code type} may be followed by options for mkfs. */
  public Target filesystem(String type, long mebibytes, long diskBytes) {
    String name = "fs" + undo.size();
    fixture.sh("truncate -s $2M $1.img; mkfs.$3 -q $1.img", name, Long.toString(mebibytes), type);
    Volume volume = mount(name, "-o loop " + name + ".img");
    return new Target(
        volume, "claim-1", "claim", false, mebibytes * WorkerFixture.MIB, 0.06, diskBytes, false);
  }

  /** Runs {@code mount} with these words, onto a new directory. */
  public Volume mount(String name, String words) {
    fixture.sh("mkdir $1; mount $2 $1", name, words);
    undo.push("umount " + name);
    return new Volume(fixture.path(name).toString(), false);
  }

  @Override
  public void close() {
    undo.forEach(script -> fixture.sh(script));
  }
}
