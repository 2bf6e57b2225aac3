package io.decant.lab;

import io.decant.agent.LoopbackAgent;
import io.decant.api.VolumeSnapshotContent;
import io.decant.lab.Interference.Call;
import io.decant.lab.Interference.Reply;
import io.decant.protocol.AgentCommand;
import io.decant.protocol.AgentReply.Stored;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Hands each write, event and agent command to the trial whose scenario it concerns. */
final class FaultInjector implements Interference, LoopbackAgent.Interceptor {
  private final Lab lab;
  private final Map<String, Trial> trials = new ConcurrentHashMap<>();

  FaultInjector(Lab lab) {
    this.lab = lab;
  }

  void enlist(Trial trial) {
    trials.put(trial.scenario().name(), trial);
  }

  /** A volume or snapshot content is told by what it refers to. */
  Optional<Trial> trialOf(Call call) {
    return trialIn(call.target() + call.body())
        .or(
            () -> {
              String name = call.target().replaceFirst("/status$", "").replaceFirst(".*/", "");
              return trialIn(
                  switch (call.resource()) {
                    case "persistentvolumes" ->
                        String.valueOf(lab.admin().persistentVolumes().withName(name).get());
                    case "volumesnapshotcontents" ->
                        String.valueOf(
                            lab.admin()
                                .resources(VolumeSnapshotContent.class)
                                .withName(name)
                                .get());
                    default -> "";
                  });
            });
  }

  @Override
  public Reply answer(Call call, Supplier<Reply> forward) {
    Optional<Trial> trial = call.writes() ? trialOf(call) : Optional.empty();
    if (call.method().equals("POST") && call.resource().equals("persistentvolumeclaims")) {
      trial.ifPresent(found -> found.scenario().adopt(call.body()));
    }
    // An event changes nothing that the controller acts on, so it is no place to crash.
    if (trial.isEmpty() || (call.resource().equals("events") && !trial.get().silenced())) {
      return forward.get();
    }
    // A conflict is the refusal that the controller neither retries at once nor complains of.
    var reply = new AtomicReference<>(Reply.refusal(409));
    boolean heard =
        trial
            .get()
            .write(
                call.method() + " " + call.resource(),
                call.resource(),
                () -> {
                  reply.set(forward.get());
                  return reply.get().code() < 300;
                });
    return heard || reply.get().code() >= 300 ? reply.get() : Reply.LOST;
  }

  @Override
  public void pass(String resource, String event, Runnable deliver) {
    trialIn(event).ifPresentOrElse(trial -> trial.event(resource, deliver), deliver);
  }

  @Override
  public boolean admit(AgentCommand.OnVolume command, Runnable obey) {
    BooleanSupplier apply =
        () -> {
          obey.run();
          return true;
        };
    // A snapshot is deleted by its name alone.
    List<Stored> stored =
        lab.storage().stream()
            .filter(found -> found.spec().name().equals(command.volume().name()))
            .toList();
    return trialIn(command + " " + stored)
        .map(
            trial ->
                trial.write(
                    "agent " + command.getClass().getSimpleName(), "persistentvolumes", apply))
        .orElseGet(apply::getAsBoolean);
  }

  private Optional<Trial> trialIn(String text) {
    return Scenario.namedIn(text).map(trials::get);
  }
}
