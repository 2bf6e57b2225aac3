package io.decant.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/**
 * What the controller asks of a node's agent. Repeating a command changes nothing more, which is
 * also how its result is collected after {@link AgentReply.Result#BUSY}.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "command")
public sealed interface AgentCommand {

  /** Lists every volume. */
  record Survey() implements AgentCommand {}

  /** A command about one volume. */
  sealed interface OnVolume extends AgentCommand {
    VolumeSpec volume();
  }

  /**
   * Makes empty storage that nothing can mount yet.
   *
   * @param overcommit how many times its size the pool may promise
   */
  record Prepare(VolumeSpec volume, double overcommit) implements OnVolume {}

  /** The same, with the content of another volume or a snapshot on that node. */
  record Clone(VolumeSpec volume, String source, double overcommit) implements OnVolume {
    public Clone {
      VolumeSpec.requireName(source);
    }
  }

  /**
   * Keeps one state of a volume of that pool, under a name of its own.
   *
   * @param inUse whether a pod can write to the source, which only a reflink can then capture
   */
  record Snapshot(VolumeSpec volume, String source, double overcommit, boolean inUse)
      implements OnVolume {
    public Snapshot {
      VolumeSpec.requireName(source);
    }
  }

  /**
   * Answers with a text that stays the same for as long as the volume's content does.
   *
   * @param id keeps the answer to an earlier question from passing for this one's
   */
  record Fingerprint(VolumeSpec volume, String id) implements OnVolume {}

  /** Makes prepared or set-aside storage mountable, and renews its tags. */
  record Publish(VolumeSpec volume) implements OnVolume {}

  record Expand(VolumeSpec volume, double overcommit) implements OnVolume {}

  /** Deletes storage only if it was never published, and so holds nothing of anyone's. */
  record Abandon(VolumeSpec volume) implements OnVolume {}

  /** Marks storage that no PersistentVolume names. Its content stays. */
  record SetAside(VolumeSpec volume) implements OnVolume {}

  record Delete(VolumeSpec volume) implements OnVolume {}
}
