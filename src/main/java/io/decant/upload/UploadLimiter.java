package io.decant.upload;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Bounds the uploads that a replica passes on at once. No namespace can take every place. */
@ApplicationScoped
public class UploadLimiter {
  private static final int MOST = 64;
  private static final int MOST_PER_NAMESPACE = 32;

  private final List<String> namespaces = new ArrayList<>();

  public synchronized int taken() {
    return namespaces.size();
  }

  synchronized void take(String namespace) {
    if (Collections.frequency(namespaces, namespace) >= MOST_PER_NAMESPACE) {
      throw full(MOST_PER_NAMESPACE + " uploads to this namespace");
    }
    if (namespaces.size() >= MOST) {
      throw full(MOST + " uploads");
    }
    namespaces.add(namespace);
  }

  synchronized void free(String namespace) {
    namespaces.remove(namespace);
  }

  private static Refused full(String uploads) {
    return new Refused(503, "This replica is passing on " + uploads + " already: try again later.");
  }
}
