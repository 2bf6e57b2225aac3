/** Resource types, and the annotation and label names that users rely on. */
@NullMarked
package io.decant.api;

import org.jspecify.annotations.NullMarked;
