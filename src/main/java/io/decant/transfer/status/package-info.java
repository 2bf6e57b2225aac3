/** Stores the record of a transfer, and projects it for users. */
@NullMarked
package io.decant.transfer.status;

import org.jspecify.annotations.NullMarked;
