package io.decant.worker.unwrap;

import io.decant.worker.format.VmdkDescriptor;
import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Checksum;
import io.decant.worker.io.ChecksumList;
import io.decant.worker.io.Digested;
import io.decant.worker.os.Memory;
import io.decant.worker.os.Names;
import io.decant.worker.status.Failure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What an OVA says of its files' digests and sizes, either before those files or after them. */
final class OvaManifest {
  private static final List<String> ALGORITHMS = List.of("sha1", "sha256", "sha512");
  private static final Pattern FILE_ELEMENT = Pattern.compile("<(?:\\w+:)?File\\s[^>]{0,2000}>");
  private static final int MAX_TEXT = 4 * Memory.MIB;

  private final Map<String, List<ChecksumList.Line>> listed = new HashMap<>();
  private final Map<String, Long> chunkedSizes = new HashMap<>();
  private final Map<String, Optional<Digested>> watched = new HashMap<>();
  private final StringBuilder text = new StringBuilder();
  private boolean expected;

  /** Whether nothing more can be learnt, as the whole archive has been looked through. */
  private boolean complete;

  static boolean isPart(String name) {
    return name.matches("(?is).*\\.(ovf|mf)") && !Names.baseName(name).startsWith("._");
  }

  /** Takes note of a descriptor or a manifest. */
  void absorb(String name, String content) throws Failure {
    if (complete) {
      return;
    }
    if (name.matches("(?is).*\\.ovf")) {
      expected = true;
      FILE_ELEMENT.matcher(content).results().map(MatchResult::group).forEach(this::noteChunked);
      return;
    }
    if (text.append(content).append('\n').length() > MAX_TEXT) {
      throw Failure.overLimit("the archive's manifests are larger than 4 MiB");
    }
    for (ChecksumList.Line line : new ChecksumList("", content).lines()) {
      listed.computeIfAbsent(key(line.path()), _ -> new ArrayList<>()).add(line);
    }
  }

  private void noteChunked(String element) {
    Matcher name = Pattern.compile("\\bhref\\s*=\\s*[\"']([^\"']+)").matcher(element);
    Matcher size = Pattern.compile("\\bsize\\s*=\\s*[\"'](\\d{1,18})[\"']").matcher(element);
    if (element.contains("chunkSize") && name.find() && size.find()) {
      chunkedSizes.put(key(name.group(1)), Long.parseLong(size.group(1)));
    }
  }

  private static String key(String path) {
    return Names.baseName(path).replace("%20", " ").toLowerCase(Locale.ROOT);
  }

  /** For a second pass over the same archive. */
  OvaManifest completed() {
    complete = true;
    watched.clear();
    return this;
  }

  /** The same content, digested as it is read if the manifest may list it. */
  ByteSource watch(String name, ByteSource content) throws Failure {
    List<String> algorithms =
        listed.containsKey(key(name))
            ? List.of(checksumOf(name).algorithm())
            : mayBeListedLater(name) ? ALGORITHMS : List.of();
    if (algorithms.isEmpty()) {
      watched.put(name, Optional.empty());
      return content;
    }
    var digested = new Digested(content, algorithms);
    watched.put(name, Optional.of(digested));
    return digested;
  }

  /** Three digests are slow, so they are taken only of what looks like an export. */
  private boolean mayBeListedLater(String name) {
    boolean exported =
        name.matches("(?is).*\\.vmdk(\\.gz)?(\\.\\d{9})?")
            && VmdkDescriptor.usualPathFor(name).isEmpty();
    return !complete && listed.isEmpty() && (expected || exported);
  }

  private Checksum checksumOf(String name) throws Failure {
    return ChecksumList.strongest(
        listed.getOrDefault(key(name), List.of()),
        problem -> Failure.unsupported("the archive's manifest lists " + problem + " for " + name));
  }

  /** For a file that was watched and read to its end, once all of the archive has been seen. */
  void verify(String name, long size) throws Failure {
    long declared = chunkedSizes.getOrDefault(key(name), size);
    if (declared != size) {
      throw Failure.corrupt(
          "the chunks of %s hold %d bytes, not %d".formatted(name, size, declared));
    }
    var seen = new HashSet<String>();
    for (var file : watched.entrySet()) {
      if (JoinedChunks.fileOf(file.getKey()).orElse(file.getKey()).equals(name)) {
        verify(file.getKey(), file.getValue());
        seen.add(key(file.getKey()));
      }
    }
    for (String other : listed.keySet()) {
      if (JoinedChunks.fileOf(other).equals(Optional.of(key(name))) && !seen.contains(other)) {
        throw Failure.corrupt("the manifest lists " + other + ", which is not in the archive");
      }
    }
  }

  private void verify(String name, Optional<Digested> digested) throws Failure {
    if (listed.containsKey(key(name))) {
      Checksum checksum = checksumOf(name);
      String actual =
          digested
              .flatMap(content -> content.value(checksum.algorithm()))
              .orElseThrow(
                  () ->
                      Failure.unsupported(
                          "the manifest's digest of %s cannot be checked, as it follows that file in a stream"
                              .formatted(name)));
      checksum.verify(name + " in the OVA's manifest", actual);
    } else if (text.toString().toLowerCase(Locale.ROOT).contains("(" + key(name) + ")")) {
      throw Failure.unsupported("the manifest's line for " + name + " cannot be read");
    }
  }
}
