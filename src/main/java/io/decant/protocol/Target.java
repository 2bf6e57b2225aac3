package io.decant.protocol;

/**
 * A volume to fill.
 *
 * @param transferId the same for every attempt, so that a worker knows its own unfinished work
 * @param replace whether someone's data may be overwritten
 * @param claimBytes the claim's request, which a disk in a Filesystem volume must not exceed
 * @param overhead the share of a Filesystem volume that an imported disk does not grow into
 * @param diskBytes the exact size to grow an imported disk to; 0 for whatever is usable
 */
public record Target(
    Volume volume,
    String transferId,
    boolean replace,
    long claimBytes,
    double overhead,
    long diskBytes,
    boolean preallocate) {}
