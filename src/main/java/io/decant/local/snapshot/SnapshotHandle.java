package io.decant.local.snapshot;

import io.decant.api.Meta;
import io.decant.api.VolumeSnapshotContent;
import io.decant.protocol.AgentReply.State;
import io.decant.protocol.AgentReply.Stored;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.AgentInventory;
import io.decant.provision.LocalVolume;
import java.util.Optional;

/** Where a snapshot's storage is. As text, {@code NODE/POOL/NAME}. */
public record SnapshotHandle(String node, String pool, String name) {
  private static final String PREFIX = "snapshot-";

  /** On a content, from before its storage is asked for, so that a deletion finds that too. */
  static final String ANNOTATION = "decant.io/snapshotHandle";

  /** Empty if the content is another driver's, or names no storage yet. */
  public static Optional<SnapshotHandle> of(VolumeSnapshotContent content) {
    return Meta.text(content.getSpec().source().snapshotHandle())
        .or(() -> Meta.text(content.status().snapshotHandle()))
        .or(() -> Meta.annotation(content, ANNOTATION))
        .filter(_ -> content.getSpec().driver().equals(CsiDriver.NAME))
        .map(text -> text.split("/", -1))
        .filter(
            parts ->
                parts.length == 3 && VolumeSpec.isName(parts[1]) && VolumeSpec.isName(parts[2]))
        // So that no content can have a volume deleted.
        .filter(parts -> parts[2].startsWith(PREFIX))
        .map(parts -> new SnapshotHandle(parts[0], parts[1], parts[2]));
  }

  public static SnapshotHandle of(LocalVolume storage) {
    return new SnapshotHandle(storage.node(), storage.spec().pool(), storage.spec().name());
  }

  /** Empty until it is complete. */
  public Optional<LocalVolume> storageIn(AgentInventory inventory) {
    return inventory
        .stored(node, name)
        .filter(stored -> stored.state() == State.SNAPSHOT && stored.spec().pool().equals(pool))
        .map(stored -> new LocalVolume(node, stored.spec()));
  }

  static String nameFor(VolumeSnapshotContent content) {
    return PREFIX + Meta.uid(content);
  }

  public static boolean isSnapshot(Stored stored) {
    return stored.spec().name().startsWith(PREFIX);
  }

  public String text() {
    return String.join("/", node, pool, name);
  }
}
