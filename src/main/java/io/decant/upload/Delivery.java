package io.decant.upload;

/**
 * How a request that was not refused has ended, with the file's first {@code offset} bytes sent.
 *
 * @param filled false while the worker converts the file, or waits for the rest of a tus upload
 */
public record Delivery(boolean filled, long offset) {}
