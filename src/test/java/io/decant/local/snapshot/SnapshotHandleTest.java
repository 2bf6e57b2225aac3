package io.decant.local.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import io.decant.api.VolumeSnapshotContent;
import io.fabric8.kubernetes.api.model.ObjectReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SnapshotHandleTest {
  /** Deleting a content deletes what its handle names. */
  @ParameterizedTest
  @CsvSource({
    "local.csi.decant.io, node1/reflink/snapshot-1, true",
    "local.csi.decant.io, node1/reflink/pvc-1, false",
    "local.csi.decant.io, node1/../snapshot-1, false",
    "local.csi.decant.io, reflink/snapshot-1, false",
    "other.example.com, node1/reflink/snapshot-1, false"
  })
  void aContentCanNameOnlyASnapshotOfDecants(String driver, String handle, boolean valid) {
    var source = new VolumeSnapshotContent.Source(null, handle);
    var content = new VolumeSnapshotContent();
    content.setSpec(
        new VolumeSnapshotContent.Spec(driver, "Delete", source, null, new ObjectReference()));

    assertThat(SnapshotHandle.of(content).isPresent()).isEqualTo(valid);
  }
}
