/** The phases, one bean each, and what they share for making claims and running workers. */
@NullMarked
package io.decant.plan.phase;

import org.jspecify.annotations.NullMarked;
