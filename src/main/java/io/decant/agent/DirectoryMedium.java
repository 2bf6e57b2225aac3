package io.decant.agent;

import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Path;

/** A volume that is the folder {@code data}. */
final class DirectoryMedium implements Medium {
  private static final String DATA = "data";

  /** A pod could swap a folder for a link during a walk, so the kernel is told to follow none. */
  private static final String MOUNT =
      """
      mount -n --bind -o nosymfollow,nodev "$1" /tmp
      grep -q ' /tmp .*nosymfollow' /proc/self/mountinfo ||
        { echo "Cloning a directory needs Linux 5.10 or later."; exit 1; }
      """;

  /** After the first sync, a write to a mapped page changes its file's time again. */
  private static final String COPY =
      """
      sync --file-system /tmp
      cp --archive --reflink=auto --no-target-directory -- "/tmp/$2" "/tmp/$3"
      sync --file-system /tmp
      """;

  @Override
  public void create(Path folder, VolumeSpec spec) throws IOException {
    // Any pod's user may write here; the folder above keeps the node's own users out.
    DurableFiles.createFolder(folder.resolve(DATA), "rwxrwxrwx");
  }

  @Override
  public void copy(Path sourceFolder, VolumeSpec source, Path folder, VolumeSpec spec)
      throws IOException {
    // Both ends are below one mount, which older kernels need for a reflink.
    Path pool = folder.resolve("../..").normalize();
    Programs.runWithPrivateMounts(
        MOUNT + COPY,
        pool.toString(),
        pool.relativize(sourceFolder.resolve(DATA)).toString(),
        pool.relativize(folder.resolve(DATA)).toString());
  }

  @Override
  public String fingerprint(Path folder, VolumeSpec spec) throws IOException {
    return Programs.runWithPrivateMounts(MOUNT + fingerprintScript("/tmp/data"), folder.toString());
  }

  /** A pod can set a file's modification time, but not its change time. */
  static String fingerprintScript(String root) {
    return "bash -o pipefail -c 'find " + root + " -printf \"%i %C@ %s %p\\0\" | sha256sum'";
  }
}
