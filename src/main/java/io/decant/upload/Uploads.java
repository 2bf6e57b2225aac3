package io.decant.upload;

import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.CacheView;
import io.decant.kube.cache.Caches;
import io.decant.kube.write.LiveReader;
import io.decant.protocol.UploadWire;
import io.decant.protocol.UploadWire.Part;
import io.decant.protocol.UploadWire.Position;
import io.decant.runtime.Blocking;
import io.decant.security.pki.KeyRingStore;
import io.decant.security.pki.UploadKey;
import io.decant.transfer.model.TransferRecord;
import io.decant.transfer.phase.UploadPhase;
import io.decant.transfer.status.TransferRecords;
import io.decant.transfer.temporary.Temporaries;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;

/** Finds the worker that a ticket is for, and relays a file to it. Any replica can. */
@ApplicationScoped
public class Uploads {
  private static final Duration READY_WITHIN = Duration.ofSeconds(10);
  private static final Duration POLL = Duration.ofMillis(50);

  private final UploadLimiter limiter;
  private final Caches caches;
  private final Temporaries temporaries;
  private final KeyRingStore keys;
  private final LiveReader live;
  private final TransferRecords records;
  private final ExecutorService threads;

  @Inject
  Uploads(
      UploadLimiter limiter,
      Caches caches,
      Temporaries temporaries,
      KeyRingStore keys,
      LiveReader live,
      TransferRecords records,
      @Blocking ExecutorService threads) {
    this.records = records;
    this.limiter = limiter;
    this.caches = caches;
    this.temporaries = temporaries;
    this.keys = keys;
    this.live = live;
    this.threads = threads;
  }

  /** Runs an upload on a thread that serves no probe, admission or pass, if it gets a place. */
  public void start(UploadToken ticket, Runnable upload) {
    String namespace = ticket.claim().namespace();
    limiter.take(namespace);
    threads.execute(
        () -> {
          try {
            upload.run();
          } finally {
            limiter.free(namespace);
          }
        });
  }

  /** Refuses a ticket whose claim is gone, or closed. */
  public void check(UploadToken ticket, int statusIfFilled) {
    claim(ticket, statusIfFilled);
  }

  /** What the claim's worker has of a file. Unless {@code patient}, it is called only once. */
  public Position position(UploadToken ticket, boolean patient) throws InterruptedException {
    try (WorkerConnection line =
        connect(ticket, Part.QUERY, patient ? READY_WITHIN : Duration.ZERO)) {
      return line.position();
    }
  }

  /** As {@link Relay#run}. */
  public Delivery send(UploadToken ticket, Payload payload, Duration patience)
      throws InterruptedException {
    try (WorkerConnection line = connect(ticket, payload.part(), READY_WITHIN)) {
      return new Relay(line, payload, threads).run(patience);
    }
  }

  private WorkerConnection connect(UploadToken ticket, Part part, Duration patience)
      throws InterruptedException {
    var key = new UploadKey(keys.signer(), ticket.uid());
    Instant deadline = Instant.now().plus(patience);
    for (PersistentVolumeClaim claim = claim(ticket, 503); ; claim = claim(ticket, 409)) {
      String obstacle =
          records
              .of(claim, CacheView.UNTRACKED)
              .map(TransferRecord::status)
              .map(TransferRecord.Explanation::message)
              .orElse("It does not ask for an upload.");
      Optional<InetAddress> worker = worker(claim);
      if (worker.isPresent()) {
        try {
          return new WorkerConnection(
              new InetSocketAddress(worker.get(), UploadWire.PORT), key, part);
        } catch (IOException notNow) {
          obstacle = "Its worker takes none: " + notNow.getMessage() + ".";
        }
      }
      if (!Instant.now().isBefore(deadline)) {
        throw new Refused(
            503, "The claim " + ticket.claim() + " is not ready for an upload. " + obstacle);
      }
      Thread.sleep(POLL);
    }
  }

  private PersistentVolumeClaim claim(UploadToken ticket, int statusIfFilled) {
    Predicate<PersistentVolumeClaim> same = claim -> Meta.uid(claim).equals(ticket.uid());
    PersistentVolumeClaim claim =
        caches
            .claims()
            .get(ticket.claim())
            .filter(same)
            .or(() -> live.get(PersistentVolumeClaim.class, ticket.claim()).filter(same))
            .filter(found -> !Meta.deleting(found))
            .orElseThrow(
                () ->
                    new Refused(
                        401,
                        "The token is for a claim " + ticket.claim() + " that has been deleted."));
    if (records.contentOf(claim, CacheView.UNTRACKED) == TransferRecords.Content.FILLED) {
      throw new Refused(statusIfFilled, "The claim " + ticket.claim() + " is filled already.");
    }
    return claim;
  }

  private Optional<InetAddress> worker(PersistentVolumeClaim claim) {
    return caches
        .pods()
        .get(UploadPhase.podOf(claim))
        .filter(pod -> temporaries.sealed(pod) && !Meta.deleting(pod) && !Pods.ended(pod))
        .map(Pod::getStatus)
        .flatMap(status -> Meta.text(status.getPodIP()))
        .map(InetAddress::ofLiteral);
  }
}
