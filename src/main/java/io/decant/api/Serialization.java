package io.decant.api;

import io.fabric8.kubernetes.client.utils.KubernetesSerialization;

/** Converts resources and their parts as the client does. */
public final class Serialization {
  public static final KubernetesSerialization SERIALIZATION = new KubernetesSerialization();

  private Serialization() {}
}
