package io.decant.worker.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Json;
import io.decant.worker.io.Digest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** All in a request that decides which bytes it brings. A checksum is in the file's version. */
public final class Selection {
  private Selection() {}

  /** Holds no secret. For a plain URL it is the URL, as in the checkpoints of every release. */
  public static String of(ImageSource source) throws IOException {
    String plain = Urls.redact(source.url());
    List<String> extras = extras(source);
    if (!plain.equals(source.url().strip())) {
      extras.add("url " + source.url());
    }
    // A checkpoint's own fingerprint is a CRC, from which a short secret could be computed.
    return extras.isEmpty()
        ? plain
        : plain + " " + Digest.of("sha256", Json.write(extras).getBytes(UTF_8));
  }

  private static List<String> extras(ImageSource source) throws IOException {
    var extras = new ArrayList<String>();
    source.headers().forEach(header -> extras.add("header " + header));
    for (String directory : source.headerDirs()) {
      for (Path file : new Mounted(directory).files()) {
        extras.add("header " + Mounted.text(file));
      }
    }
    // A web server may give each user another file; an object store or a registry does not.
    if (source.kind() == ImageSource.Kind.HTTP && source.credentialsDir() != null) {
      extras.add("user " + new Mounted(source.credentialsDir()).find("accessKeyId").orElse(""));
    }
    if (source.member() != null) {
      extras.add("member " + source.member());
    }
    if (source.architecture() != null) {
      extras.add("architecture " + source.architecture());
    }
    return extras;
  }
}
