/** Upload tokens, and the relay from a client to a claim's worker. */
@NullMarked
package io.decant.upload;

import org.jspecify.annotations.NullMarked;
