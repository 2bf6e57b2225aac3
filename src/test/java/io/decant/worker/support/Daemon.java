package io.decant.worker.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real server that a test starts. Its output goes to a file in the fixture. */
public final class Daemon implements AutoCloseable {
  private final Process process;

  /** Returns once the script, which must end by {@code exec}, listens on the port. */
  public Daemon(WorkerFixture fixture, String address, int port, String script) throws IOException {
    Path log = fixture.path("daemon-" + port + ".log");
    process =
        new ProcessBuilder("bash", "-euc", script)
            .directory(fixture.path("").toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Await.until("a server on port " + port, () -> !process.isAlive() || listens(address, port));
    assertThat(process.isAlive()).as("%s", Files.readString(log)).isTrue();
  }

  public static int freePort() throws IOException {
    try (var free = new ServerSocket(0)) {
      return free.getLocalPort();
    }
  }

  public static boolean listens(String address, int port) {
    try (var _ = new Socket(address, port)) {
      return true;
    } catch (IOException refused) {
      return false;
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
