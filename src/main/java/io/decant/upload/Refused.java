package io.decant.upload;

import io.decant.protocol.Report;

/** An HTTP status other than success, with one sentence for the client. */
public final class Refused extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;
  private final long offset;

  public Refused(int status, String message) {
    this(status, message, Report.UNKNOWN);
  }

  Refused(int status, String message, long offset) {
    super(message, null, false, false);
    this.offset = offset;
    this.status = status;
  }

  /** Where the upload can be continued, or {@link Report#UNKNOWN}. */
  public long offset() {
    return offset;
  }

  public int status() {
    return status;
  }
}
