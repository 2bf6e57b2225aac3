package io.decant.transfer.temporary;

import io.decant.api.Meta;
import io.decant.kube.cache.CacheView;
import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * The claim, DataVolume or DataImportCron that temporary objects serve.
 *
 * @param revision objects made for another revision are discarded
 */
public record TemporaryOwner(HasMetadata object, String revision, CacheView view) {
  public String uid() {
    return Meta.uid(object);
  }
}
