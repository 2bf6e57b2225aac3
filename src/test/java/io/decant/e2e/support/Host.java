package io.decant.e2e.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs programs on this machine. */
public final class Host {
  private Host() {}

  /** Returns what the Bash script printed, stripped; the arguments are its {@code $1}... */
  public static String run(Path folder, String script, String... arguments) {
    List<String> command =
        new ArrayList<>(List.of("bash", "-euo", "pipefail", "-c", script, "bash"));
    command.addAll(List.of(arguments));
    try {
      Process process =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
      if (process.onExit().join().exitValue() != 0) {
        throw new IllegalStateException("'" + script + "' failed: " + output);
      }
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
