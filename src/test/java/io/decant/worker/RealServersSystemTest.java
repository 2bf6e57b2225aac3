package io.decant.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.e2e.support.Await;
import io.decant.protocol.ImageSource.Kind;
import io.decant.protocol.Job;
import io.decant.protocol.Report;
import io.decant.protocol.Target;
import io.decant.protocol.Wire;
import io.decant.worker.support.Daemon;
import io.decant.worker.support.ImageSourceBuilder;
import io.decant.worker.support.Installation;
import io.decant.worker.support.RealRegistry;
import io.decant.worker.support.TestAuthority;
import io.decant.worker.support.WorkerFixture;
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
  private WorkerFixture fixture;
  private Path disk;

  @BeforeEach
  void makeImage() {
    fixture = new WorkerFixture(folder);
    disk = fixture.disk("raw", 1);
    fixture.sh("mkdir www; qemu-img convert -c -O qcow2 raw www/image");
  }

  private Daemon nginx(int port, String server) throws IOException {
    fixture.mount(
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
    return new Daemon(fixture, LOOPBACK, port, "exec nginx -p $PWD/nginx -c nginx.conf -e stderr");
  }

  @Test
  void nginxServesACompressedImageInOneRequestBehindTlsAndAPassword() throws IOException {
    int port = Daemon.freePort();
    TestAuthority authority = TestAuthority.create(fixture, "ca", LOOPBACK);
    fixture.mount("nginx", "users", "user:{PLAIN}secret\n");
    try (var _ =
        nginx(
            port,
            "listen 127.0.0.1:%d ssl; ssl_certificate ../ca/server.pem; ssl_certificate_key ../ca/server.key; auth_basic a; auth_basic_user_file users;"
                .formatted(port))) {
      ImageSourceBuilder image =
          ImageSourceBuilder.http("https://127.0.0.1:" + port + "/image")
              .trusting(authority.trusted());
      fixture
          .load(
              image.credentials(
                  fixture.mount("login", "accessKeyId", "user", "secretKey", "secret\n")))
          .holds(disk);
      Await.asserted(
          () ->
              assertThat(fixture.sh("grep -vx 0 nginx/served || true"))
                  .isEqualTo(fixture.sh("stat -c %s www/image")));
      fixture.load(image.credentials(null)).willRetry("HttpError", "401");
    }
  }

  @Test
  void aKilledWorkerCostsLittleMoreThanOneDownload() throws IOException {
    int port = Daemon.freePort();
    Path large = fixture.write("large", WorkerFixture.noise(1, 128 * WorkerFixture.MIB));
    fixture.sh("qemu-img convert -O qcow2 large www/large");
    var worker = new Installation(fixture);
    Target target = fixture.volume();
    var job =
        new Job.Import(
            ImageSourceBuilder.http("http://127.0.0.1:" + port + "/large").build(),
            Job.Content.DISK,
            target);
    try (var _ = nginx(port, "listen 127.0.0.1:" + port + "; limit_rate 24m;")) {
      worker.sh(
          """
          DECANT_JOB=$1 decant-worker >reports &
          until grep -qsE '"position":[5-9][0-9],' $2/.decant-*/checkpoint; do kill -0 $!; sleep 0.05; done
          kill -KILL $!; wait $! || true
          """,
          Wire.encode(job),
          target.volume().path());
      assertThat(fixture.sh("cat reports").lines().map(Wire::report))
          .allMatch(report -> report.orElseThrow().state() == Report.State.RUNNING);
      worker.run("", job, target).holds(large);
      assertThat(fixture.sh("cat nginx/served").lines().mapToLong(Long::parseLong).sum())
          .isBetween(128L * WorkerFixture.MIB, 128L * WorkerFixture.MIB * 13 / 10);
    }
  }

  @Test
  void aRegistryServesAContainerDiskBehindTlsAndAPassword() throws IOException {
    TestAuthority authority = TestAuthority.create(fixture, "ca", LOOPBACK);
    fixture.sh("perl -e 'print \"user:\", crypt(\"secret\", q($2b$04$) . \".\" x 22)' >users");
    try (var registry =
        new RealRegistry(
            fixture,
            LOOPBACK,
            "REGISTRY_HTTP_TLS_CERTIFICATE=ca/server.pem REGISTRY_HTTP_TLS_KEY=ca/server.key REGISTRY_AUTH='htpasswd: {realm: r, path: users}'")) {
      registry.push("www/image", "https", "--cacert ca/ca.pem -u user:secret");
      String config =
          "{\"auths\": {\"%s\": {\"username\": \"user\", \"password\": \"secret\"}}}"
              .formatted(registry.host());
      ImageSourceBuilder image =
          new ImageSourceBuilder(Kind.REGISTRY, "docker://" + registry.host() + "/os:1")
              .credentials(fixture.mount("pull", ".dockerconfigjson", config));
      fixture.load(image).willRetry("TlsError", "not trusted");
      fixture.load(image.trusting(authority.trusted())).holds(disk);
      fixture.load(image.credentials(null)).willRetry("HttpError", "401");
    }
  }

  @Test
  void seaweedAcceptsOurSignatureAndRefusesAWrongOne() throws IOException {
    int port = Daemon.freePort();
    fixture.mount(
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
            fixture,
            LOOPBACK,
            port,
            "exec weed server -dir=seaweed -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=64 -s3 -s3.config=seaweed/s3.json"
                + ports)) {
      String bucket = "http://127.0.0.1:" + port + "/images";
      fixture.sh(
          """
          put() { curl -fsS --noproxy '*' --retry 30 --retry-delay 1 --retry-all-errors --aws-sigv4 aws:amz:us-east-1:s3 \\
            -u id:se/cr+et -H 'x-amz-content-sha256: UNSIGNED-PAYLOAD' -X PUT "$@"; }
          put "$1"; put -T www/image "$1/a%20b/%C3%A9%2B1"
          """,
          bucket);
      ImageSourceBuilder object = new ImageSourceBuilder(Kind.S3, bucket + "/a b/é+1");
      fixture.load(object).willRetry("HttpError", "403");
      fixture
          .load(
              object.credentials(
                  fixture.mount("s3", "accessKeyId", "id\n", "secretKey", "se/cr+et\n")))
          .holds(disk);
      fixture
          .load(object.credentials(fixture.mount("s3", "secretKey", "wrong")))
          .willRetry("HttpError", "403");
    }
  }
}
