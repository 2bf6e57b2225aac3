package io.decant.config;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import java.util.List;

/**
 * What the administrator decides about every worker pod.
 *
 * @param requestsSpool whether a worker that may spool adds a request for ephemeral storage
 */
public record WorkerPodSettings(
    String image,
    String pullPolicy,
    List<String> pullSecrets,
    CdiConfig.Resources resources,
    boolean requestsSpool,
    Cdi.Placement placement,
    int verbosity) {
  public static final String EPHEMERAL_STORAGE = "ephemeral-storage";
}
