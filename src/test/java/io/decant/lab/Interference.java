package io.decant.lab;

import java.util.function.Supplier;

/** What a test does to the traffic between a controller and the API server. By default, nothing. */
interface Interference {
  Interference NONE = new Interference() {};

  /** A request. {@code resource} is a plural such as {@code pods}. */
  record Call(String method, String target, String resource, String body) {
    boolean watches() {
      return target.contains("watch=true");
    }

    /** Reviews are questions, though they are posted. */
    boolean writes() {
      return !method.equals("GET") && !resource.endsWith("reviews");
    }

    boolean isLease() {
      return resource.equals("leases");
    }
  }

  /** An answer. */
  record Reply(int code, String body) {
    /** The connection is closed instead. */
    static final Reply LOST = new Reply(0, "");

    /** A watch is let through. */
    static final Reply STREAM = new Reply(200, "");

    static Reply refusal(int code) {
      return new Reply(
          code,
          "{\"kind\":\"Status\",\"apiVersion\":\"v1\",\"status\":\"Failure\",\"message\":\"injected\",\"code\":"
              + code
              + "}");
    }
  }

  default Reply answer(Call call, Supplier<Reply> forward) {
    return forward.get();
  }

  /** One event of a watch. */
  default void pass(String resource, String event, Runnable deliver) {
    deliver.run();
  }
}
