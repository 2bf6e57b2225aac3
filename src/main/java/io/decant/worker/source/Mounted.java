package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A mounted Secret or ConfigMap. Each call reads it again, so a rotation is seen. */
record Mounted(String directory) {
  /** The key's value without the white space that an editor or {@code echo} adds. */
  Optional<String> find(String key) throws IOException {
    Path file = Path.of(directory, key);
    return Files.isRegularFile(file)
        ? Optional.of(text(file)).filter(value -> !value.isEmpty())
        : Optional.empty();
  }

  String require(String key) throws IOException {
    return find(key).orElseThrow(() -> unusable("has no " + key + ", or it is empty"));
  }

  /** The Secret can be mended while the controller retries. */
  static Failure unusable(String problem) {
    return Failure.retry("InvalidCredentials", "the credentials Secret " + problem);
  }

  /** One file for each key, without the kubelet's own entries. */
  List<Path> files() throws IOException {
    if (!Files.isDirectory(Path.of(directory))) {
      throw Failure.permanent("InvalidSource", directory + " is not a directory");
    }
    try (Stream<Path> entries = Files.list(Path.of(directory))) {
      return entries.filter(Files::isRegularFile).sorted().toList();
    }
  }

  static String text(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8).replace("\ufeff", "").strip();
  }
}
