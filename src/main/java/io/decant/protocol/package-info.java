/** What the controller, the worker and the node agent say to each other. */
@NullMarked
package io.decant.protocol;

import org.jspecify.annotations.NullMarked;
