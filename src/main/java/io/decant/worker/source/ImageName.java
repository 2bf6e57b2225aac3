package io.decant.worker.source;

import io.decant.worker.io.Checksum;
import io.decant.worker.status.Failure;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A container image's name, completed as Docker does.
 *
 * @param reference a tag, or a digest if the name has one
 */
record ImageName(String host, String repository, String reference) {
  static final String DOCKER_HUB = "registry-1.docker.io";

  private static final Pattern NAME =
      Pattern.compile(
          "(?i:docker://)(?:((?i:localhost)|[\\w.-]*\\.[\\w.-]*|(?:[\\w.-]+|\\[[\\p{XDigit}:]+]):\\d+)/)?"
              + "([a-z0-9][a-z0-9._/-]{0,254})(?::(\\w[\\w.-]{0,127}))?(?:@(sha(?:256|512):\\p{XDigit}+))?");

  static ImageName parse(String url) throws Failure {
    Matcher name = NAME.matcher(url.strip());
    if (!name.matches() || name.group(2).contains("..")) {
      throw Urls.invalid(
          url, "it must be docker://[host/]name[:tag][@digest], with a lower-case name");
    }
    String host = canonicalHost(Objects.requireNonNullElse(name.group(1), DOCKER_HUB));
    boolean official = host.equals(DOCKER_HUB) && !name.group(2).contains("/");
    String reference =
        name.group(4) == null
            ? Objects.requireNonNullElse(name.group(3), "latest")
            : Checksum.parse(name.group(4)).toString();
    return new ImageName(host, (official ? "library/" : "") + name.group(2), reference);
  }

  static String canonicalHost(String host) {
    String name = host.toLowerCase(Locale.ROOT);
    return name.equals("docker.io") || name.equals("index.docker.io") ? DOCKER_HUB : name;
  }

  @Override
  public String toString() {
    return host + "/" + repository + (reference.contains(":") ? "@" : ":") + reference;
  }
}
