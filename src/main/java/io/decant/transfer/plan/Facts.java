package io.decant.transfer.plan;

import io.decant.api.Strategy;
import io.decant.protocol.Job;
import io.decant.transfer.model.CloneChoice;
import io.decant.transfer.model.Source;
import org.jspecify.annotations.Nullable;

/** Everything that the planner decides on. {@code cloning} is null for an import. */
public record Facts(Target target, @Nullable Cloning cloning, boolean uploading) {

  public Facts(Target target, @Nullable Cloning cloning) {
    this(target, cloning, false);
  }

  /**
   * The claim to fill.
   *
   * @param className null while unset
   * @param storage null if the class does not exist
   * @param awaitsConsumer whether a pod has yet to decide where its volume goes
   */
  public record Target(
      boolean inPlace,
      @Nullable String className,
      @Nullable Storage storage,
      boolean awaitsConsumer,
      long requestBytes,
      boolean block,
      Job.Content content) {}

  /** The target's storage class. */
  public record Storage(String provisioner, boolean honoursPopulators, boolean expands) {}

  /**
   * A clone's source and the wishes about it.
   *
   * @param source null if it does not exist
   */
  public record Cloning(Source.Stored origin, @Nullable SourceState source, Wishes wishes) {}

  /**
   * What users and administrators have asked of a clone.
   *
   * @param recorded the choice in the transfer's record
   * @param requested the claim's own wish
   * @param preferred the profile's choice
   * @param permissive whether the target may ask for less than the source did
   * @param inUseAllowed whether a source in use may be cloned through a snapshot
   * @param sharesCopy whether a copy on the target's node, made once for many, would do
   */
  public record Wishes(
      @Nullable CloneChoice recorded,
      @Nullable Strategy requested,
      @Nullable Strategy override,
      Strategy preferred,
      boolean permissive,
      boolean inUseAllowed,
      boolean sharesCopy) {}

  /**
   * A source claim or snapshot.
   *
   * @param notReady why it cannot be read yet
   * @param writer a pod that has it mounted writable
   * @param requestBytes 0 for a snapshot
   * @param reachable whether the target may live on a node that has the source
   */
  public record SourceState(
      @Nullable String notReady,
      @Nullable String writer,
      String driver,
      @Nullable String className,
      long requestBytes,
      long capacityBytes,
      boolean block,
      Job.Content content,
      boolean hasSnapshotClass,
      boolean reachable) {}
}
