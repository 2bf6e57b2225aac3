package io.decant.plan;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Strategy;
import io.decant.cluster.Caches;
import io.decant.cluster.View;
import io.decant.reconcile.Key;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Every request to fill a claim, past or present. Any replica can tell, from its caches. */
@ApplicationScoped
public class Transfers {
  public static final List<String> KINDS = List.of("import", "upload", "clone");

  /** A claim and its request. */
  public record Seen(PersistentVolumeClaim claim, Adapter.Ask ask) {
    public State state() {
      return Completion.filled(claim, ask)
          ? State.SUCCEEDED
          : State.of(claim).orElse(State.WAITING);
    }

    public String kind() {
      boolean upload = Meta.is(claim, Annotations.SOURCE, new Origin.Upload().describe());
      return ask.cloning() ? "clone" : upload ? "upload" : "import";
    }

    /** Empty for anything but a clone that has been planned. */
    public Optional<Strategy> strategy() {
      return Meta.annotation(claim, Annotations.CLONE_TYPE).flatMap(Strategy::parse);
    }
  }

  private final Caches caches;
  private final Requests requests;
  private final Unclaimed unclaimed;

  @Inject
  Transfers(Caches caches, Requests requests, Unclaimed unclaimed) {
    this.unclaimed = unclaimed;
    this.caches = caches;
    this.requests = requests;
  }

  public Stream<Seen> all() {
    return Stream.concat(withClaims(), unclaimed.all());
  }

  public Stream<Seen> withClaims() {
    return among(caches.claims().list());
  }

  public Stream<Seen> in(String namespace) {
    return Stream.concat(among(caches.claims().list(namespace)), unclaimed.in(namespace));
  }

  public Optional<Seen> of(Key claim) {
    return among(caches.claims().get(claim).stream().toList())
        .findAny()
        .or(
            () ->
                unclaimed
                    .in(claim.namespace())
                    .filter(seen -> Meta.key(seen.claim()).equals(claim))
                    .findAny());
  }

  private Stream<Seen> among(List<PersistentVolumeClaim> claims) {
    return claims.stream()
        .flatMap(
            claim -> requests.ask(claim, View.UNTRACKED).map(ask -> new Seen(claim, ask)).stream());
  }
}
