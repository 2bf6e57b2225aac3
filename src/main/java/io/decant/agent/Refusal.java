package io.decant.agent;

import io.decant.protocol.AgentReply.Result;

/** A command that cannot be carried out as things stand. */
final class Refusal extends Exception {
  private static final long serialVersionUID = 1;

  private final Result result;
  private final String reason;

  Refusal(Result result, String reason) {
    super(reason);
    this.result = result;
    this.reason = reason;
  }

  Result result() {
    return result;
  }

  String reason() {
    return reason;
  }
}
