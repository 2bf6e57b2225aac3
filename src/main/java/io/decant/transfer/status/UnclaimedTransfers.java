package io.decant.transfer.status;

import java.util.stream.Stream;

/**
 * Requests that have no claim of their own, or none yet. Their records are made for showing, and
 * never stored.
 */
public interface UnclaimedTransfers {
  Stream<TransferLister.Item> all();

  Stream<TransferLister.Item> in(String namespace);
}
