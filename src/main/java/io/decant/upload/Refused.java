package io.decant.upload;

/** An HTTP status other than success, with one sentence for the client. */
public final class Refused extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  public Refused(int status, String message) {
    super(message, null, false, false);
    this.status = status;
  }

  public int status() {
    return status;
  }
}
