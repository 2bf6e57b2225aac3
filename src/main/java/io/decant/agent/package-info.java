/** The node agent: it makes, grows, clones and deletes volumes below its pools, and no more. */
@NullMarked
package io.decant.agent;

import org.jspecify.annotations.NullMarked;
