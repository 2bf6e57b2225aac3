package io.decant.worker.poll;

import io.decant.worker.io.Checksum;
import io.decant.worker.io.ChecksumList;
import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** Finds an image's line in the list that is published with it. */
final class PublishedChecksum {
  private PublishedChecksum() {}

  /** Both paths are those of URLs, unescaped. {@code refusal} completes "the list lists". */
  static Checksum find(
      String text, String listPath, String imagePath, Function<String, Failure> refusal)
      throws Failure {
    List<ChecksumList.Line> lines = new ChecksumList(Names.baseName(listPath), text).lines();
    List<ChecksumList.Line> fitting =
        lines.stream()
            .filter(line -> line.path().isEmpty() || imagePath.endsWith("/" + line.path()))
            .toList();
    // Beside the image, a path is relative to both; elsewhere the longest one says the most.
    boolean beside = Names.folder(listPath).equals(Names.folder(imagePath));
    List<String> paths =
        fitting.stream()
            .map(ChecksumList.Line::path)
            .sorted(Comparator.comparingInt(String::length))
            .toList();
    if (paths.isEmpty() && beside) {
      // Some lists keep the folder in which the image was built.
      paths =
          lines.stream()
              .filter(line -> Names.baseName(line.path()).equals(Names.baseName(imagePath)))
              .map(ChecksumList.Line::path)
              .distinct()
              .toList();
      if (paths.size() > 1) {
        throw refusal.apply("only lines of other folders");
      }
    }
    if (paths.isEmpty()) {
      throw refusal.apply("no checksum");
    }
    String path = beside ? paths.getFirst() : paths.getLast();
    return ChecksumList.strongest(
        lines.stream().filter(line -> line.path().equals(path)).toList(), refusal);
  }
}
