package io.decant.provision;

import io.decant.protocol.AgentCommand;
import io.decant.reconcile.Outcome;

/** A plugin whose storage the node agent keeps, in its medium of the same name. */
public abstract class AgentPlugin implements VolumePlugin {
  private final Agents agents;
  private final double overcommit;

  public AgentPlugin(Agents agents, LocalSettings settings) {
    this.agents = agents;
    this.overcommit = settings.overcommit();
  }

  @Override
  public Outcome provision(LocalVolume volume) {
    return agents.send(volume.node(), new AgentCommand.Prepare(volume.spec(), overcommit));
  }

  @Override
  public Outcome clone(LocalVolume volume, LocalVolume source) {
    return agents.send(
        volume.node(), new AgentCommand.Clone(volume.spec(), source.spec().name(), overcommit));
  }

  @Override
  public Outcome publish(LocalVolume volume) {
    return agents.inventory().isPublished(volume)
        ? Outcome.done()
        : agents.send(volume.node(), new AgentCommand.Publish(volume.spec()));
  }

  @Override
  public Outcome expand(LocalVolume volume) {
    return agents.send(volume.node(), new AgentCommand.Expand(volume.spec(), overcommit));
  }

  @Override
  public Outcome delete(LocalVolume volume) {
    return agents.send(volume.node(), new AgentCommand.Delete(volume.spec()));
  }
}
