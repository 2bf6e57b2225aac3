package io.decant.agent;

import java.io.IOException;

/** The pool's filesystem has less free space than a volume must reserve. */
final class PoolFullException extends IOException {
  private static final long serialVersionUID = 1;

  PoolFullException(String purpose) {
    super("The pool has too little free space for " + purpose + ".");
  }
}
