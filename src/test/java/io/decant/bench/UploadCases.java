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
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * An upload beside an import of the same file, each from creating its claim until that is filled.
 */
final class UploadCases {
  private static final String FILE = "os.qcow2";

  private static final int ROUNDS = 3;

  private record Round(double importing, double uploading) {}

  private UploadCases() {}

  static List<Case> all() {
    return List.of(new Case("upload", UploadCases::upload));
  }

  /** The round whose ratio is the median: one pair of timings is within the noise of the target. */
  private static List<Row> upload(Rig rig, Sandbox sandbox) {
    Curl curl = Curl.in(sandbox);
    Round median =
        Stream.generate(() -> round(rig, sandbox, curl))
            .limit(ROUNDS)
            .sorted(Comparator.comparingDouble(round -> round.uploading() / round.importing()))
            .toList()
            .get(ROUNDS / 2);
    return List.of(
        Row.relative(
            "Upload " + FILE,
            median.uploading(),
            new Row.Yardstick("its import", median.importing()),
            1.5));
  }

  private static Round round(Rig rig, Sandbox sandbox, Curl curl) {
    Path file = rig.file(FILE);
    Claim.Builder importing = Transfers.importing(large(sandbox, "imported"), rig.url(FILE));
    double imported = Rig.time(() -> Transfers.follow(importing.create()));
    sandbox.empty();

    Claim.Builder uploading = large(sandbox, "disk").annotate(Annotations.UPLOAD_TARGET, "");
    double uploaded =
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
    sandbox.empty();
    System.err.printf("    import %.2f s, upload %.2f s%n", imported, uploaded);
    return new Round(imported, uploaded);
  }

  private static Claim.Builder large(Sandbox sandbox, String name) {
    return TransferCases.large(sandbox, name, false).on(Cluster.nodeA());
  }
}
