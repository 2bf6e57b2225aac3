package io.decant.agent;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;

/** Runs the system's tools. Values travel as arguments, never as part of a script. */
final class Programs {
  private static final int KEPT_OUTPUT = 1000;

  private Programs() {}

  /** Returns what the program printed, which is also the message if it fails. */
  static String run(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    process.getOutputStream().close();
    // Reading cannot be interrupted, so another thread does it.
    var reading = new FutureTask<>(() -> beginningOf(process.getInputStream()));
    Thread.ofPlatform().daemon().start(reading);
    try {
      String output = reading.get();
      if (process.waitFor() != 0) {
        throw new IOException(output.isEmpty() ? command[0] + " failed" : output);
      }
      return output;
    } catch (InterruptedException cancelled) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().onExit().join();
      throw new InterruptedIOException("The operation was cancelled.");
    } catch (ExecutionException unreadable) {
      throw new IOException(unreadable);
    }
  }

  /** Runs a script whose mounts are its own, and end with it however it ends. */
  static String runWithPrivateMounts(String script, String... arguments) throws IOException {
    // Given a bare name, BusyBox's unshare would run its own shell, and that its own mount and cp.
    Stream<String> shell = Stream.of("unshare", "-m", "/bin/sh", "-ec", script, "sh");
    return run(Stream.concat(shell, Stream.of(arguments)).toArray(String[]::new));
  }

  private static String beginningOf(InputStream output) throws IOException {
    try (output) {
      String beginning = new String(output.readNBytes(KEPT_OUTPUT), UTF_8);
      output.transferTo(OutputStream.nullOutputStream());
      return beginning.strip();
    }
  }
}
