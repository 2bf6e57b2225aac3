package io.decant.transfer.nodecopy;

import io.decant.transfer.model.ClaimOptions;
import io.decant.transfer.model.Request;
import io.decant.transfer.model.Source;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.time.Instant;

/**
 * Asks for a source's copy on one node.
 *
 * @param requester the claim or DataImportCron that asks
 * @param request its source is the claim or snapshot to copy
 * @param since the copy must hold a state of the source from after this
 * @param inAdvance whether no clone waits for it yet
 */
public record NodeCopyRequest(
    HasMetadata requester,
    Request request,
    StorageClass storageClass,
    String node,
    Instant since,
    boolean inAdvance) {

  Source.Stored origin() {
    return (Source.Stored) request.source();
  }

  boolean keepsOwners() {
    return ClaimOptions.of(requester).preserveOwnership();
  }
}
