package io.decant.runtime;

/** A pass found that its view is outdated. It runs again, and nobody needs to be told. */
public final class Stale extends IllegalStateException {
  private static final long serialVersionUID = 1;

  public Stale(String message) {
    super(message);
  }
}
