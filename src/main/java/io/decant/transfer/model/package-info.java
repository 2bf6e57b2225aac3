/** Sources, requests and the record of a transfer. */
@NullMarked
package io.decant.transfer.model;

import org.jspecify.annotations.NullMarked;
