package io.decant.lab;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.e2e.support.Await;
import io.decant.kube.cache.Watches;
import io.decant.lab.Interference.Call;
import io.decant.lab.Interference.Reply;
import io.decant.runtime.Deadlines;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Leadership and the caches, while the way to a real API server fails in various ways. */
class ReplicasSystemTest {
  /** Longer than any test, so that whatever happens is not the work of a deadline. */
  private static final Duration NEVER = Duration.ofHours(1);

  private final Lab lab = Lab.shared();

  ReplicasSystemTest() throws IOException {}

  @AfterEach
  void forgetLeader() {
    lab.forgetLeader();
  }

  @Test
  void aFollowerWritesNothingAndTakesOverFromACleanStopWithWarmCaches() throws Exception {
    var deadlines = new Deadlines(NEVER, NEVER);
    try (var leader = lab.replica("a", deadlines).awaitLead();
        var follower = lab.replica("b", deadlines)) {
      awaitDone(begin(leader));
      assertThat(follower.proxy().writes()).isEmpty();
      int requests = follower.proxy().traffic().size();

      Scenario underWay = begin(leader);
      leader.close();
      awaitDone(underWay);
      assertThat(follower.awaitLead().proxy().traffic().stream().skip(requests))
          .noneMatch(sent -> lists(sent.call()));
    }
  }

  @Test
  void aLeaderThatCannotRenewStopsWritingBeforeAnotherStartsAndLeadsAgainAfterAKill()
      throws Exception {
    var deadlines = new Deadlines(Duration.ofSeconds(5), NEVER);
    try (var first = lab.replica("a", deadlines).awaitLead();
        var second = lab.replica("b", deadlines)) {
      Scenario scenario = new Scenario(lab);
      scenario.draftClaim("copy", Annotations.CLONE_REQUEST + ": " + scenario.name() + "/absent");
      scenario.create();
      Await.until(
          "a first write",
          () -> scenario.target() != null && Meta.has(scenario.target(), Annotations.STATE));
      // It can neither renew the Lease nor learn who has it.
      first
          .proxy()
          .interfere(
              new Interference() {
                @Override
                public Reply answer(Call call, Supplier<Reply> forward) {
                  return call.isLease() ? silence(Duration.ofSeconds(30)) : forward.get();
                }
              });
      int earlier = second.proxy().writes().size();
      Await.until(
          "the successor to be at work",
          () -> {
            // Whoever believes that it leads puts the message back.
            lab.admin()
                .resource(scenario.target())
                .patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    "{\"metadata\": {\"annotations\": {\"decant.io/message\": null}}}");
            return second.proxy().writes().size() > earlier + 4;
          });
      assertThat(first.proxy().writes().getLast().at())
          .isLessThan(second.proxy().writes().get(earlier).at());
      assertThat(first.leads()).isFalse();

      first.proxy().interfere(Interference.NONE);
      second.kill();
      awaitDone(begin(first));
    }
  }

  @Test
  void anOutageThrottlingAndExpiredWatchesAreRiddenOutAndDeadWatchesAreReported() throws Exception {
    try (var replica = lab.replica("a", new Deadlines(NEVER, Duration.ofSeconds(1))).awaitLead()) {
      ApiProxy proxy = replica.proxy();
      Watches watches = replica.bean(Watches.class);
      assertThat(watches.dead()).isEmpty();

      // Their admission reads through the proxy, and is not retried.
      Scenario throttled = prepare(replica);
      Scenario duringOutage = prepare(replica);
      var calls = new AtomicInteger();
      proxy.interfere(refusing(_ -> calls.incrementAndGet() % 2 == 0, 429));
      throttled.create();
      awaitDone(throttled);

      proxy.interfere(refusing(_ -> true, 503));
      proxy.cutWatches();
      duringOutage.create();
      Await.until("liveness to fail", watches::dead, dead -> dead.contains("DataVolume"));
      proxy.interfere(Interference.NONE);
      awaitDone(duringOutage);
      Await.until("liveness to return", watches::dead, List::isEmpty);

      Scenario missed = prepare(replica);
      Set<String> refused = ConcurrentHashMap.newKeySet();
      proxy.interfere(refusing(call -> lists(call) && refused.add(call.resource()), 403));
      proxy.expireWatches();
      missed.create();
      awaitDone(missed);
      assertThat(refused).contains("datavolumes", "persistentvolumeclaims");

      Await.until("every watch", watches::dead, List::isEmpty);
      proxy.interfere(
          new Interference() {
            @Override
            public Reply answer(Call call, Supplier<Reply> forward) {
              return lists(call) ? silence(NEVER) : forward.get();
            }
          });
      proxy.expireWatches();
      Await.until(
          "liveness to fail while no list is answered",
          watches::dead,
          dead -> dead.contains("DataVolume"));
    }
  }

  @Test
  void anUnreadableObjectHarmsOnlyItself() throws Exception {
    // As if another version of the definition had let these in.
    String properties = "/spec/versions/0/schema/openAPIV3Schema/properties/";
    lab.admin()
        .resources(CustomResourceDefinition.class)
        .withName("datavolumes.cdi.kubevirt.io")
        .patch(
            PatchContext.of(PatchType.JSON),
            Serialization.SERIALIZATION.asJson(
                Stream.of("spec/properties/preallocation", "status/properties/restartCount")
                    .map(
                        field ->
                            Map.of(
                                "op",
                                "replace",
                                "path",
                                properties + field,
                                "value",
                                Map.of("x-kubernetes-preserve-unknown-fields", true)))
                    .toList()));
    String namespace = new Scenario(lab).name();
    // The test's own caches leave these out too, by their label.
    String manifest =
        """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataVolume
        metadata: {name: %s, labels: {%s: odd}}
        spec: {source: {blank: {}}, storage: {storageClassName: absent, resources: {requests: {storage: 1Mi}}}, preallocation: %s}
        """;
    var wrongType =
        org.awaitility.Awaitility.await()
            .ignoreExceptions()
            .until(
                () -> lab.create(namespace, manifest.formatted("before", Simulation.CROWD, "[1]")),
                Objects::nonNull);

    try (var replica = lab.replica("a", new Deadlines(NEVER, NEVER)).awaitLead()) {
      var oversized = lab.create(namespace, manifest.formatted("after", Simulation.CROWD, "false"));
      lab.simulation().patch(oversized, "status", "\"status\": {\"restartCount\": 1e30}");
      awaitDone(begin(replica));
      awaitStatus(wrongType, "Unreadable", "spec.preallocation");
      awaitStatus(oversized, "Unreadable", "status.restartCount");

      lab.simulation().patch(oversized, "status", "\"status\": {\"restartCount\": 1}");
      awaitStatus(oversized, "ErrClaimNotValid");
    } finally {
      lab.admin()
          .raw(
              "/apis/cdi.kubevirt.io/v1beta1/namespaces/" + namespace + "/datavolumes",
              "DELETE",
              null);
    }
  }

  private void awaitStatus(GenericKubernetesResource object, String... parts) {
    Await.asserted(
        () ->
            assertThat(String.valueOf(lab.admin().resource(object).require().<Object>get("status")))
                .contains(parts));
  }

  private Scenario prepare(Replica admitting) {
    Scenario scenario = new Scenario(lab);
    Workflow.IMPORT.prepare(scenario, admitting);
    return scenario;
  }

  private Scenario begin(Replica admitting) {
    Scenario scenario = prepare(admitting);
    scenario.create();
    return scenario;
  }

  private static void awaitDone(Scenario scenario) {
    Await.until("the import", scenario::state, Workflow.IMPORT::isDone);
  }

  private static boolean lists(Interference.Call call) {
    return call.target().contains("limit=") && !call.watches() && !call.target().contains("/log");
  }

  private static Interference.Reply silence(Duration length) {
    LockSupport.parkNanos(length.toNanos());
    return Interference.Reply.LOST;
  }

  private static Interference refusing(Predicate<Interference.Call> which, int code) {
    return new Interference() {
      @Override
      public Reply answer(Call call, Supplier<Reply> forward) {
        return which.test(call) ? Reply.refusal(code) : forward.get();
      }
    };
  }
}
