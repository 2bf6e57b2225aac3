package io.decant.worker.support;

import io.decant.protocol.ImageSource;
import io.decant.protocol.ImageSource.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds an {@link ImageSource}. */
public final class ImageSourceBuilder {
  private final Kind kind;
  private final String url;
  private final List<String> headers = new ArrayList<>();
  private final List<String> headerDirs = new ArrayList<>();
  private final List<String> caDirs = new ArrayList<>();
  private String credentials;
  private boolean insecure;
  private String checksum;
  private String architecture;
  private String member;
  private ImageSource.Proxy proxy = ImageSource.Proxy.NONE;

  public ImageSourceBuilder(Kind kind, String url) {
    this.kind = kind;
    this.url = url;
  }

  public static ImageSourceBuilder file(Path file) {
    return new ImageSourceBuilder(Kind.FILE, file.toString());
  }

  public static ImageSourceBuilder http(String url) {
    return new ImageSourceBuilder(Kind.HTTP, url);
  }

  public ImageSourceBuilder header(String line) {
    headers.add(line);
    return this;
  }

  public ImageSourceBuilder secretHeaders(String directory) {
    headerDirs.add(directory);
    return this;
  }

  public ImageSourceBuilder trusting(String directory) {
    caDirs.add(directory);
    return this;
  }

  public ImageSourceBuilder credentials(String directory) {
    credentials = directory;
    return this;
  }

  public ImageSourceBuilder insecure() {
    insecure = true;
    return this;
  }

  public ImageSourceBuilder checksum(String text) {
    checksum = text;
    return this;
  }

  public ImageSourceBuilder architecture(String name) {
    architecture = name;
    return this;
  }

  public ImageSourceBuilder member(String name) {
    member = name;
    return this;
  }

  public ImageSourceBuilder proxy(String address, String except) {
    proxy = new ImageSource.Proxy(address, address, except);
    return this;
  }

  public ImageSource build() {
    return new ImageSource(
        kind,
        url,
        credentials,
        headers,
        headerDirs,
        caDirs,
        insecure,
        checksum,
        architecture,
        member,
        proxy);
  }
}
