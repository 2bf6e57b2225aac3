package io.decant.worker.poll;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.decant.protocol.ImageSource;
import io.decant.protocol.Job;
import io.decant.worker.io.Digest;
import io.decant.worker.os.Names;
import io.decant.worker.source.Companion;
import io.decant.worker.source.Origin;
import io.decant.worker.source.Urls;
import io.decant.worker.status.Failure;
import io.decant.worker.status.Progress;
import io.decant.worker.status.RetryPolicy;
import java.io.IOException;
import java.util.Map;

/** Runs a {@link Job.Poll}. */
public final class Poller {
  private Poller() {}

  public static void run(Job.Poll job, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    progress.labels(Map.of(Job.Poll.DIGEST, version(job, retryPolicy, progress)));
  }

  private static String version(Job.Poll job, RetryPolicy retryPolicy, Progress progress)
      throws IOException {
    ImageSource image = job.source();
    String list = job.checksumUrl();
    if (list != null) {
      String path = Companion.path(image.url());
      return PublishedChecksum.find(
              Companion.read(list, image, retryPolicy, progress),
              Companion.path(list),
              path,
              problem ->
                  Failure.permanent(
                      "NoChecksum",
                      "%s lists %s for %s"
                          .formatted(Urls.redact(list), problem, Names.baseName(path))))
          .toString();
    }
    String revision = Origin.revision(image, retryPolicy, progress);
    if (revision.isEmpty()) {
      throw Failure.permanent(
          "NoVersion",
          Urls.redact(image.url())
              + " has neither an ETag nor a Last-Modified time: set checksumURL");
    }
    return image.kind() == ImageSource.Kind.REGISTRY
        ? revision
        : "etag:" + Digest.of("sha256", revision.getBytes(UTF_8));
  }
}
