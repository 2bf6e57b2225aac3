package io.decant.worker.unwrap;

import io.decant.worker.io.ByteSource;
import io.decant.worker.io.Checksum;
import io.decant.worker.io.Digest;
import io.decant.worker.io.TransparentWrapper;
import io.decant.worker.os.Memory;
import io.decant.worker.status.Failure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The digests that an OVA lists for its files, either before those files or after them. */
final class OvaManifest {
  private static final Pattern LINE =
      Pattern.compile(
          "(?im)^[ \\t]{0,9}(SHA1|SHA256|SHA512) ?\\((.{1,300})\\)[ \\t]{0,9}=[ \\t]{0,9}(\\p{XDigit}+)");
  private static final int MAX_BYTES = 64 << 10;

  private final Map<String, String> listed = new HashMap<>();
  private final Map<String, Digest> running = new HashMap<>();
  private boolean expected;

  /** Takes note of a descriptor or a manifest. False for any other file. */
  boolean absorb(Archive.Member member) throws IOException {
    String name = member.name().toLowerCase(Locale.ROOT);
    if (name.endsWith(".ovf")) {
      expected = true;
    } else if (name.endsWith(".mf") && listed.isEmpty()) {
      ByteBuffer text = Memory.allocate(MAX_BYTES);
      member.content().fill(text);
      for (Matcher line = LINE.matcher(StandardCharsets.UTF_8.decode(text.flip())); line.find(); ) {
        listed.put(DiskMember.baseName(line.group(2)), line.group(1) + ":" + line.group(3));
      }
    }
    return name.endsWith(".ovf") || name.endsWith(".mf");
  }

  /** The same content, digested as it is read if the manifest may list it. */
  ByteSource watch(String name, ByteSource content) throws Failure {
    String entry = listed.get(DiskMember.baseName(name));
    if (entry == null && !(expected && listed.isEmpty())) {
      return content;
    }
    for (String algorithm :
        entry == null
            ? List.of("sha1", "sha256", "sha512")
            : List.of(Checksum.parse(entry).algorithm())) {
      running.put(algorithm, new Digest(algorithm));
    }
    return new Digesting(content);
  }

  /** For the file that was watched, once all of the archive has been seen. */
  void verify(String name) throws Failure {
    String entry = listed.get(DiskMember.baseName(name));
    if (entry != null) {
      Checksum checksum = Checksum.parse(entry);
      Digest digest = running.get(checksum.algorithm());
      if (digest != null) {
        checksum.verify(name + " in the OVA's manifest", digest.finish());
      }
    }
  }

  private final class Digesting extends TransparentWrapper {
    Digesting(ByteSource content) {
      super(content);
    }

    @Override
    protected int readAt(long offset, ByteBuffer into) throws IOException {
      int start = into.position();
      int count = super.readAt(offset, into);
      running.values().forEach(digest -> digest.update(into.slice(start, into.position() - start)));
      return count;
    }

    @Override
    public boolean seekable() {
      return false;
    }

    @Override
    public String version() {
      return "";
    }
  }
}
