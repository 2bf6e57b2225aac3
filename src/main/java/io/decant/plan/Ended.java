package io.decant.plan;

import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;

/** Fired once a claim records that its transfer has succeeded or failed. */
public record Ended(PersistentVolumeClaim claim, Adapter.Ask ask, State state) {}
