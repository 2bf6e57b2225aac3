package io.decant.cluster;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import java.util.List;

/** What the administrator decides about every worker pod. */
public record Workload(
    String image,
    String pullPolicy,
    List<String> pullSecrets,
    CdiConfig.Resources resources,
    Cdi.Placement placement,
    int verbosity) {}
