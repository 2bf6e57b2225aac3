package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.protocol.ImageSource.Kind;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Wire;
import io.decant.worker.support.Authority;
import io.decant.worker.support.Daemon;
import io.decant.worker.support.Installation;
import io.decant.worker.support.Lab;
import io.decant.worker.support.RealRegistry;
import io.decant.worker.support.Sources;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imports from nginx, docker-registry and SeaweedFS. */
class RealServersSystemTest {
  private static final String LOOPBACK = "127.0.0.1";

  @TempDir Path folder;
  private Lab lab;
  private Path disk;

  @BeforeEach
  void makeImage() {
    lab = new Lab(folder);
    disk = lab.disk("raw", 1);
    lab.sh("mkdir www; qemu-img convert -c -O qcow2 raw www/image");
  }

  private Daemon nginx(int port, String server) throws IOException {
    lab.mount(
        "nginx",
        "nginx.conf",
        """
        daemon off; master_process off; pid pid; events {}
        http {
          log_format bytes $body_bytes_sent; access_log served bytes;
          client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
          uwsgi_temp_path tmp; scgi_temp_path tmp;
          server { root ../www; %s }
        }
        """
            .formatted(server));
    return new Daemon(lab, LOOPBACK, port, "exec nginx -p $PWD/nginx -c nginx.conf -e stderr");
  }

  @Test
  void nginxServesACompressedImageInOneRequestBehindTlsAndAPassword() throws IOException {
    int port = Daemon.freePort();
    Authority authority = Authority.create(lab, "ca", LOOPBACK);
    lab.mount("nginx", "users", "user:{PLAIN}secret\n");
    try (var _ =
        nginx(
            port,
            "listen 127.0.0.1:%d ssl; ssl_certificate ../ca/server.pem; ssl_certificate_key ../ca/server.key; auth_basic a; auth_basic_user_file users;"
                .formatted(port))) {
      Sources image =
          Sources.http("https://127.0.0.1:" + port + "/image").trusting(authority.trusted());
      lab.load(
              image.credentials(lab.mount("login", "accessKeyId", "user", "secretKey", "secret\n")))
          .holds(disk);
      Await.asserted(
          () ->
              assertThat(lab.sh("grep -vx 0 nginx/served || true"))
                  .isEqualTo(lab.sh("stat -c %s www/image")));
      lab.load(image.credentials(null)).willRetry("HttpError", "401");
    }
  }

  @Test
  void aKilledWorkerCostsLittleMoreThanOneDownload() throws IOException {
    int port = Daemon.freePort();
    Path large = lab.write("large", Lab.noise(1, 128 * Lab.MIB));
    lab.sh("qemu-img convert -O qcow2 large www/large");
    var worker = new Installation(lab);
    Target target = lab.volume();
    var job =
        new Job.Import(
            Sources.http("http://127.0.0.1:" + port + "/large").build(), Job.Content.DISK, target);
    try (var _ = nginx(port, "listen 127.0.0.1:" + port + "; limit_rate 24m;")) {
      worker.sh(
          """
          DECANT_JOB=$1 decant-worker >reports &
          until grep -qsE '"position":[5-9][0-9],' $2/.decant-*/checkpoint; do kill -0 $!; sleep 0.05; done
          kill -KILL $!; wait $! || true
          """,
          Wire.encode(job),
          target.volume().path());
      assertThat(lab.sh("cat reports").lines().map(Wire::report))
          .allMatch(report -> report.orElseThrow().state() == Report.State.RUNNING);
      worker.run("", job, target).holds(large);
      assertThat(lab.sh("cat nginx/served").lines().mapToLong(Long::parseLong).sum())
          .isBetween(128L * Lab.MIB, 128L * Lab.MIB * 13 / 10);
    }
  }

  @Test
  void aRegistryServesAContainerDiskBehindTlsAndAPassword() throws IOException {
    Authority authority = Authority.create(lab, "ca", LOOPBACK);
    lab.sh("perl -e 'print \"user:\", crypt(\"secret\", q($2b$04$) . \".\" x 22)' >users");
    try (var registry =
        new RealRegistry(
            lab,
            LOOPBACK,
            "REGISTRY_HTTP_TLS_CERTIFICATE=ca/server.pem REGISTRY_HTTP_TLS_KEY=ca/server.key REGISTRY_AUTH='htpasswd: {realm: r, path: users}'")) {
      registry.push("www/image", "https", "--cacert ca/ca.pem -u user:secret");
      String config =
          "{\"auths\": {\"%s\": {\"username\": \"user\", \"password\": \"secret\"}}}"
              .formatted(registry.host());
      Sources image =
          new Sources(Kind.REGISTRY, "docker://" + registry.host() + "/os:1")
              .credentials(lab.mount("pull", ".dockerconfigjson", config));
      lab.load(image).willRetry("TlsError", "not trusted");
      lab.load(image.trusting(authority.trusted())).holds(disk);
      lab.load(image.credentials(null)).willRetry("HttpError", "401");
    }
  }

  @Test
  void seaweedAcceptsOurSignatureAndRefusesAWrongOne() throws IOException {
    int port = Daemon.freePort();
    lab.mount(
        "seaweed",
        "s3.json",
        """
        {"identities": [{"name": "t", "credentials": [{"accessKey": "id", "secretKey": "se/cr+et"}], "actions": ["Admin", "Read", "Write"]}]}
        """);
    var ports = new StringBuilder(" -s3.port=" + port + " -s3.port.iceberg=0");
    for (String name :
        List.of(
            "master.port",
            "master.port.grpc",
            "volume.port",
            "volume.port.grpc",
            "filer.port",
            "filer.port.grpc",
            "s3.port.grpc")) {
      ports.append(" -").append(name).append('=').append(Daemon.freePort());
    }
    try (var _ =
        new Daemon(
            lab,
            LOOPBACK,
            port,
            "exec weed server -dir=seaweed -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64 -s3 -s3.config=seaweed/s3.json"
                + ports)) {
      String bucket = "http://127.0.0.1:" + port + "/images";
      lab.sh(
          """
          put() { curl -fsS --noproxy '*' --retry 30 --retry-delay 1 --retry-all-errors --aws-sigv4 aws:amz:us-east-1:s3 \\
            -u id:se/cr+et -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' -X PUT "$@"; }
          put "$1"; put -T www/image "$1/a%20b/%C3%A9%2B1"
          """,
          bucket);
      Sources object = new Sources(Kind.S3, bucket + "/a b/é+1");
      lab.load(object).willRetry("HttpError", "403");
      lab.load(
              object.credentials(lab.mount("s3", "accessKeyId", "id\n", "secretKey", "se/cr+et\n")))
          .holds(disk);
      lab.load(object.credentials(lab.mount("s3", "secretKey", "wrong")))
          .willRetry("HttpError", "403");
    }
  }
}
