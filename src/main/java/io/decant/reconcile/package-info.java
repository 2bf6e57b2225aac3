/** How a reconcile pass ends. Volume plugins use these types, so their names are fixed. */
@NullMarked
package io.decant.reconcile;

import org.jspecify.annotations.NullMarked;
