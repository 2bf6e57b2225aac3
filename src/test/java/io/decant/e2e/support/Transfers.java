package io.decant.e2e.support;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Asks for imports and copies by annotation, as a user would, and follows them to their end. */
public final class Transfers {
  private static final Duration LONGEST = Duration.ofHours(1);

  private Transfers() {}

  public static Claim.Builder importing(Claim.Builder claim, String url) {
    return claim
        .annotate(Annotations.IMPORT + "endpoint", url)
        .annotate(Annotations.BIND_IMMEDIATELY, "true");
  }

  public static Claim.Builder copying(Claim.Builder claim, Claim source) {
    return claim
        .annotate(Annotations.CLONE_REQUEST, source.sandbox().namespace() + "/" + source.name())
        .annotate(Annotations.BIND_IMMEDIATELY, "true");
  }

  /** Returns the moment the claim is filled, having shown each of its versions to the observer. */
  public static Claim follow(Claim claim, Consumer<PersistentVolumeClaim> observer) {
    PersistentVolumeClaim last =
        claim
            .resource()
            .waitUntilCondition(
                now -> {
                  if (now != null) {
                    observer.accept(now);
                  }
                  return now == null || succeeded(now) || Meta.is(now, Annotations.STATE, "Failed");
                },
                LONGEST.toSeconds(),
                TimeUnit.SECONDS);
    if (last == null || !succeeded(last)) {
      throw new AssertionError(claim.name() + " was not filled.\n" + Diagnosis.of(claim.sandbox()));
    }
    return claim;
  }

  public static Claim follow(Claim claim) {
    return follow(claim, _ -> {});
  }

  public static boolean succeeded(PersistentVolumeClaim claim) {
    return Meta.is(claim, Annotations.POD_PHASE, "Succeeded");
  }

  /** The checksum, by a program such as {@code cksum}, of the first bytes of a claim's disk. */
  public static String checksumScript(Claim claim, long bytes, String program) {
    return "dd if=/mnt/%s bs=1M count=%d iflag=count_bytes status=none | %s"
        .formatted(claim.block() ? claim.name() : claim.name() + "/disk.img", bytes, program);
  }
}
