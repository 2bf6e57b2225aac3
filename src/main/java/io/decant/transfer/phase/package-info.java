/** The phases of a plan, one file for each. */
@NullMarked
package io.decant.transfer.phase;

import org.jspecify.annotations.NullMarked;
