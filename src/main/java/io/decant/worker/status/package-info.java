/** What the worker tells the outside: progress, failures and log lines. */
@NullMarked
package io.decant.worker.status;

import org.jspecify.annotations.NullMarked;
