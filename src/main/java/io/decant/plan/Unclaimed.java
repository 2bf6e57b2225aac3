package io.decant.plan;

import java.util.stream.Stream;

/** Requests that have no claim yet. Each is shown as a stand-in for one, which is never stored. */
public interface Unclaimed {
  Stream<Transfers.Seen> all();

  Stream<Transfers.Seen> in(String namespace);
}
