package io.decant.worker.support;

import java.io.IOException;

/** Debian's docker-registry, over plain HTTP and open to all unless its settings say otherwise. */
public final class RealRegistry implements AutoCloseable {
  private final WorkerFixture fixture;
  private final String host;
  private final Daemon daemon;

  /** {@code settings} are assignments to the registry's {@code REGISTRY_*} variables. */
  public RealRegistry(WorkerFixture fixture, String address, String settings) throws IOException {
    int port = Daemon.freePort();
    this.fixture = fixture;
    this.host = address + ":" + port;
    fixture.mount(
        "registry",
        "config.yml",
        "{version: 0.1, storage: {filesystem: {rootdirectory: registry/data}}, http: {addr: '"
            + host
            + "'}}");
    this.daemon =
        new Daemon(
            fixture, address, port, settings + " exec docker-registry serve registry/config.yml");
  }

  public String host() {
    return host;
  }

  /** Pushes a file as the container disk {@code os:1}, with an environment that gives one label. */
  public void push(String file, String scheme, String curlOptions) {
    fixture.sh(
        """
        base=$2/v2/os; rm -rf root; mkdir -p root/disk; install -m 444 "$1" root/disk/image
        tar -C root -cf layer disk; gzip -kf layer
        digest() { echo "sha256:$(sha256sum <"$1" | cut -c-64)"; }
        options=$3; call() { curl -fsS --noproxy '*' $options "$@"; }
        blob() {
          location=$(call -i -X POST "$base/blobs/uploads/" | tr -d '\\r' | sed -n 's/^location: //Ip')
          call -T "$1" "$location&digest=$(digest "$1")"
          printf '{"mediaType":"application/vnd.oci.image.%s","digest":"%s","size":%s}' "$2" "$(digest "$1")" "$(stat -c %s "$1")"
        }
        printf '{"architecture":"%s","os":"linux","config":{"Env":["A_KUBEVIRT_IO_B=c"]},"rootfs":{"type":"layers","diff_ids":["%s"]}}' \\
          "$(dpkg --print-architecture)" "$(digest layer)" >config
        printf '{"schemaVersion":2,"config":%s,"layers":[%s]}' \\
          "$(blob config config.v1+json)" "$(blob layer.gz layer.v1.tar+gzip)" >manifest
        call -T manifest -H 'Content-Type: application/vnd.oci.image.manifest.v1+json' "$base/manifests/1"
        """,
        file, scheme + "://" + host, curlOptions);
  }

  @Override
  public void close() {
    daemon.close();
  }
}
