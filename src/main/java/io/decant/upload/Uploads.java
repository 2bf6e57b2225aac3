package io.decant.upload;

import io.decant.access.Identity;
import io.decant.access.TransferKey;
import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.cluster.Blocking;
import io.decant.cluster.Caches;
import io.decant.cluster.Live;
import io.decant.cluster.Pods;
import io.decant.plan.Completion;
import io.decant.plan.Temporaries;
import io.decant.plan.phase.UploadPhase;
import io.decant.protocol.UploadWire;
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

  private final Places places;
  private final Caches caches;
  private final Temporaries temporaries;
  private final Identity identity;
  private final Live live;
  private final ExecutorService threads;

  @Inject
  Uploads(
      Places places,
      Caches caches,
      Temporaries temporaries,
      Identity identity,
      Live live,
      @Blocking ExecutorService threads) {
    this.places = places;
    this.caches = caches;
    this.temporaries = temporaries;
    this.identity = identity;
    this.live = live;
    this.threads = threads;
  }

  /** Runs an upload on a thread that serves no probe, admission or pass, if it gets a place. */
  public void start(Ticket ticket, Runnable upload) {
    String namespace = ticket.claim().namespace();
    places.take(namespace);
    threads.execute(
        () -> {
          try {
            upload.run();
          } finally {
            places.free(namespace);
          }
        });
  }

  /** Refuses a ticket whose claim is gone, or closed. */
  public void check(Ticket ticket) {
    claim(ticket, 503);
  }

  /** As {@link Relay#run}. */
  public boolean send(Ticket ticket, Payload payload, Duration patience)
      throws InterruptedException {
    try (WorkerLine line = connect(ticket, payload)) {
      return new Relay(line, payload, threads).run(patience);
    }
  }

  private WorkerLine connect(Ticket ticket, Payload payload) throws InterruptedException {
    var key = new TransferKey(identity.signer(), ticket.uid());
    Instant deadline = Instant.now().plus(READY_WITHIN);
    for (PersistentVolumeClaim claim = claim(ticket, 503); ; claim = claim(ticket, 409)) {
      String obstacle =
          Meta.annotation(claim, Annotations.MESSAGE).orElse("It does not ask for an upload.");
      Optional<InetAddress> worker = worker(claim);
      if (worker.isPresent()) {
        try {
          return new WorkerLine(new InetSocketAddress(worker.get(), UploadWire.PORT), key, payload);
        } catch (IOException notNow) {
          obstacle = "Its worker takes none: " + notNow.getMessage() + ".";
        }
      }
      if (Instant.now().isAfter(deadline)) {
        throw new Refused(
            503, "The claim " + ticket.claim() + " is not ready for an upload. " + obstacle);
      }
      Thread.sleep(POLL);
    }
  }

  private PersistentVolumeClaim claim(Ticket ticket, int statusIfFilled) {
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
    if (Claims.volumeName(claim).isPresent() && Completion.marked(claim)) {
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
