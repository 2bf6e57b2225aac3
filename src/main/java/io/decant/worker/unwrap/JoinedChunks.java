package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An archive in which the numbered chunks of an OVA's file appear as that one file. */
final class JoinedChunks implements Archive {
  private static final Pattern CHUNK = Pattern.compile("(?s)(?<file>.+)\\.\\d{9}");

  private final Archive archive;
  private final OvaManifest manifest;
  private @Nullable Joined current;

  JoinedChunks(Archive archive, OvaManifest manifest) {
    this.archive = archive;
    this.manifest = manifest;
  }

  /** The file that a name is a chunk of, if it is. */
  static Optional<String> fileOf(String name) {
    Matcher chunk = CHUNK.matcher(name);
    return chunk.matches() ? Optional.of(chunk.group("file")) : Optional.empty();
  }

  @Override
  public @Nullable Member nextFile() throws IOException {
    Joined last = current;
    current = null;
    Member next = last == null ? archive.nextFile() : last.skipRest();
    Optional<String> file = next == null ? Optional.empty() : fileOf(next.name());
    if (next == null || file.isEmpty()) {
      return next;
    }
    if (!next.name().equals(chunkName(file.get(), 0))) {
      throw Failure.corrupt(next.name() + " in the archive does not follow the chunk before it");
    }
    current = new Joined(file.get(), next);
    return new Member(file.get(), current);
  }

  private static String chunkName(String file, int number) {
    return String.format(Locale.ROOT, "%s.%09d", file, number);
  }

  @Override
  public void close() throws IOException {
    archive.close();
  }

  private final class Joined extends ByteSource {
    private final String file;
    private int number;
    private @Nullable ByteSource chunk;
    private @Nullable Member following;

    Joined(String file, Member first) throws Failure {
      this.file = file;
      this.chunk = manifest.watch(first.name(), first.content());
    }

    @Override
    protected int readAt(long offset, ByteBuffer into) throws IOException {
      while (chunk != null) {
        int count = chunk.read(into);
        if (count >= 0) {
          return count;
        }
        advance();
      }
      return -1;
    }

    private void advance() throws IOException {
      following = archive.nextFile();
      chunk =
          following != null && following.name().equals(chunkName(file, ++number))
              ? manifest.watch(following.name(), following.content())
              : null;
    }

    /** Returns the file after the last chunk. */
    @Nullable Member skipRest() throws IOException {
      while (chunk != null) {
        advance();
      }
      return following;
    }
  }
}
