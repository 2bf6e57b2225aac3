package io.decant.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Curl;
import io.decant.e2e.support.Sandbox;
import io.decant.e2e.support.Transfers;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * An upload beside an import of the same file, each from creating its claim until that is filled.
 */
final class UploadCases {
  private static final String FILE = "os.qcow2";

  private UploadCases() {}

  static List<Case> all() {
    return List.of(new Case("upload", UploadCases::upload));
  }

  private static List<Row> upload(Rig rig, Sandbox sandbox) {
    Curl curl = Curl.in(sandbox);
    Path file = rig.file(FILE);
    Claim.Builder importing = Transfers.importing(large(sandbox, "imported"), rig.url(FILE));
    var imported =
        new Row.Yardstick("its import", Rig.time(() -> Transfers.follow(importing.create())));
    sandbox.empty();
    Claim.Builder uploading = large(sandbox, "disk").annotate(Annotations.UPLOAD_TARGET, "");
    double seconds =
        Rig.time(
            () -> {
              Claim claim = uploading.create();
              claim
                  .resource()
                  .waitUntilCondition(
                      now -> Meta.flag(now, Annotations.POD_READY), 5, TimeUnit.MINUTES);
              Curl.Answer answer = curl.upload("/v1beta1/upload", Curl.token(claim), file);
              assertThat(answer.status()).as("%s", answer).isEqualTo(200);
              Transfers.follow(claim);
            });
    rig.check("os.raw", new Claim(sandbox, "disk", false));
    return List.of(Row.relative("Upload " + FILE, seconds, imported, 1.5));
  }

  private static Claim.Builder large(Sandbox sandbox, String name) {
    return TransferCases.large(sandbox, name, false).on(Cluster.nodeA());
  }
}
