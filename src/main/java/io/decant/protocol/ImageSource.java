package io.decant.protocol;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where an image comes from. Secrets and ConfigMaps arrive as the directories they are mounted at.
 *
 * @param url empty for a blank disk
 * @param headers each {@code Name: value}
 * @param headerDirs every file in these is one header
 * @param caDirs certificates in these join the system's roots
 * @param insecure skips TLS verification, and lets a registry speak plain HTTP
 * @param checksum {@code <algorithm>:<hex>} of the bytes as downloaded
 * @param architecture which image of a registry's index; the node's own if null
 * @param member which disk of an archive that holds several
 */
public record ImageSource(
    Kind kind,
    String url,
    @Nullable String credentialsDir,
    List<String> headers,
    List<String> headerDirs,
    List<String> caDirs,
    boolean insecure,
    @Nullable String checksum,
    @Nullable String architecture,
    @Nullable String member,
    Proxy proxy) {

  /**
   * Where a worker finds a container disk that its node has pulled, and that image's environment.
   */
  public static final String PULLED_DISK = "http://127.0.0.1:8100/disk";

  public static final String PULLED_ENVIRONMENT = "http://127.0.0.1:8100/environment";

  /** The protocol that fetches it. */
  public enum Kind {
    HTTP,
    S3,
    GCS,
    REGISTRY,
    FILE,
    BLANK
  }

  /** Proxy URLs by scheme, and a comma-separated list of what bypasses them. */
  public record Proxy(@Nullable String http, @Nullable String https, @Nullable String noProxy) {
    public static final Proxy NONE = new Proxy(null, null, null);
  }
}
