package io.decant.api;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;

/** The fields of Kubernetes' VolumeSnapshotClass that Decant uses. */
@Group(VolumeSnapshot.GROUP)
@Version("v1")
@Plural("volumesnapshotclasses")
@JsonIgnoreProperties(ignoreUnknown = true)
public final class VolumeSnapshotClass extends CustomResource<Void, Void> {
  @JsonProperty private String driver = "";

  @JsonProperty private String deletionPolicy = "";

  public static VolumeSnapshotClass of(ObjectMeta metadata, String driver, String deletionPolicy) {
    var made = new VolumeSnapshotClass();
    made.setMetadata(metadata);
    made.driver = driver;
    made.deletionPolicy = deletionPolicy;
    return made;
  }

  public String deletionPolicy() {
    return deletionPolicy;
  }

  public String driver() {
    return driver;
  }
}
