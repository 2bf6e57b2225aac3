package io.decant.agent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** One loop device, and the settings that the kernel keeps for it. */
record LoopDevice(Path path) {
  /** Empty if it is not attached. */
  String backingFile() {
    try {
      return read("loop/backing_file");
    } catch (IOException notAttached) {
      return "";
    }
  }

  String sectorsWritten() throws IOException {
    return read("stat").split(" +", -1)[6];
  }

  boolean discards() throws IOException {
    return !read("queue/discard_max_bytes").equals("0");
  }

  /** The device then punches no hole in its file, for a request to write zeros either. */
  void refuseDiscards() throws IOException {
    Files.writeString(attribute("queue/discard_max_bytes"), "0");
  }

  void setReadOnly(boolean readOnly) throws IOException {
    if (read("ro").equals("1") != readOnly) {
      Programs.run("blockdev", readOnly ? "--setro" : "--setrw", path.toString());
    }
  }

  /**
   * The settings outlive the attachment, and the device's next user should not inherit them. Only
   * removing a device brings its discards back; the kernel makes another when one is asked for.
   */
  void detach() throws IOException {
    setReadOnly(false);
    boolean restored = discards();
    Programs.run("losetup", "--detach", path.toString());
    int number = Integer.parseInt(path.toString().replace("/dev/loop", ""));
    // udev opens a device for a moment after each change.
    for (int attempt = 0; attempt < 10 && !restored; attempt++) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5L * attempt));
      restored = NativeFile.removeLoopDevice(number);
    }
  }

  private String read(String name) throws IOException {
    return Files.readString(attribute(name)).strip();
  }

  private Path attribute(String name) {
    return Path.of("/sys/block").resolve(path.getFileName()).resolve(name);
  }
}
