package io.decant.plan;

import io.decant.api.Meta;
import io.decant.cluster.View;
import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * The claim or DataVolume that temporary objects serve.
 *
 * @param revision objects made for another revision are discarded
 */
public record Owner(HasMetadata object, String revision, View view) {
  public String uid() {
    return Meta.uid(object);
  }
}
