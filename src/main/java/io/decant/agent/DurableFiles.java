package io.decant.agent;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;

/** File operations that survive a crash and follow no link. */
final class DurableFiles {
  private DurableFiles() {}

  static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    }
  }

  static byte[] read(Path file) throws IOException {
    try (InputStream content = Files.newInputStream(file, NOFOLLOW_LINKS)) {
      return content.readAllBytes();
    }
  }

  static Path createFolder(Path folder, String permissions) throws IOException {
    return Files.setPosixFilePermissions(
        Files.createDirectory(folder), PosixFilePermissions.fromString(permissions));
  }

  /** Afterwards the file has this content; after a crash, this or its former. */
  static void replace(Path file, byte[] content) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.write(draft, content, CREATE, WRITE, TRUNCATE_EXISTING, NOFOLLOW_LINKS);
    sync(draft);
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    sync(file.resolveSibling("."));
  }

  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, READ)) {
      channel.force(true);
    }
  }

  /** GNU rm walks by descriptor, so neither a link nor a rename can lead it out of the tree. */
  static void remove(Path tree) throws IOException {
    try {
      Files.deleteIfExists(tree);
    } catch (DirectoryNotEmptyException hasContent) {
      Programs.run("rm", "-rf", "--one-file-system", "--", tree.toString());
    }
  }
}
