package io.decant.cluster;

/** Fired once before anything is watched. An observer that finds a bad setting throws. */
public record Starting() {}
