package io.decant.config;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import java.util.List;
import java.util.Map;

/**
 * What the administrator decides about every worker pod.
 *
 * @param usesIdleCores whether the CPU limit holds only where a namespace demands one
 * @param requestsSpool whether a worker that may spool adds a request for ephemeral storage
 * @param platform the labels of nodes that can run the image
 */
public record WorkerPodSettings(
    String image,
    String pullPolicy,
    List<String> pullSecrets,
    CdiConfig.Resources resources,
    boolean usesIdleCores,
    boolean requestsSpool,
    Cdi.Placement placement,
    Map<String, String> platform,
    int verbosity) {
  public static final String ARCHITECTURE = "kubernetes.io/arch";
  public static final String EPHEMERAL_STORAGE = "ephemeral-storage";
}
