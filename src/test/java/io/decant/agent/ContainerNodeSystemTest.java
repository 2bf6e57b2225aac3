package io.decant.agent;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Host;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node that is a container, whose /dev the kernel does not keep up to date. Needs root. */
class ContainerNodeSystemTest {
  @Test
  void anImageIsAttachedThoughNoLoopDeviceHasANode(@TempDir Path folder) {
    assertThat(
            Host.run(
                folder,
                """
        mkdir a dev; echo content >a/image; truncate -s 1M a/image
        unshare --mount bash -ec '
          mount -t tmpfs none dev; cp -a /dev/{null,random,urandom,loop-control} dev; mount -n --bind dev /dev
          "$0/bin/java" -cp "$1" "$2" "$PWD"; head -1 links/a; losetup -d "$(readlink links/a)"; rm links/a' "$@"
        """,
                System.getProperty("java.home"),
                System.getProperty("java.class.path")
                    .replaceAll("(^|:)(?!/)", "$1" + Path.of("").toAbsolutePath() + "/"),
                Attach.class.getName()))
        .isEqualTo("content");
  }

  static final class Attach {
    private Attach() {}

    public static void main(String[] arguments) throws IOException {
      new LoopDevices(Path.of(arguments[0], "links")).attach("a", Path.of(arguments[0], "a/image"));
    }
  }
}
