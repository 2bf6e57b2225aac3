package io.decant.runtime;

/** Fired once before anything is watched. An observer that finds a bad setting throws. */
public record Starting() {}
