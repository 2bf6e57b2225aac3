package io.decant.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.decant.protocol.AgentReply.Result;
import io.decant.protocol.VolumeSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The version of a pool's folder. Layout 2 may hold snapshots, and may keep everything in a {@link
 * ReflinkFilesystem}. A pool stays at layout 1, which every release can open, until it needs
 * either.
 */
final class PoolLayout {
  private static final String FILE = "layout";
  private static final String PLAIN = "1";
  private static final String CURRENT = "2";

  private PoolLayout() {}

  /** Makes the pool if the folder holds none, and returns the folder that has its volumes. */
  static Path open(Path root, LoopDevices devices) throws IOException, Refusal {
    var nested = new ReflinkFilesystem(root);
    if (!Files.exists(root.resolve(FILE), NOFOLLOW_LINKS)) {
      if (root.getFileName().toString().startsWith(VolumeSpec.REFLINK_POOL)) {
        nested.createIfNeeded();
      }
      write(root, nested.exists() ? CURRENT : PLAIN);
    }
    String version = read(root);
    if (!version.equals(PLAIN) && !version.equals(CURRENT)) {
      throw new Refusal(
          Result.NO_ROOM,
          "Pool %s has layout %s, and this agent knows only layouts %s and %s."
              .formatted(root.getFileName(), version, PLAIN, CURRENT));
    }
    return nested.exists() ? nested.mount(devices) : root;
  }

  /** Before the first snapshot, which an agent that knows only layout 1 would not count. */
  static synchronized void migrate(Path root) throws IOException {
    if (read(root).equals(PLAIN)) {
      write(root, CURRENT);
    }
  }

  private static String read(Path root) throws IOException {
    return new String(DurableFiles.read(root.resolve(FILE)), UTF_8).strip();
  }

  private static void write(Path root, String version) throws IOException {
    DurableFiles.replace(root.resolve(FILE), (version + "\n").getBytes(UTF_8));
  }
}
