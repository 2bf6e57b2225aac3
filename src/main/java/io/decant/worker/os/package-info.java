/** Linux calls and C libraries that the JDK does not reach. */
@NullMarked
package io.decant.worker.os;

import org.jspecify.annotations.NullMarked;
