/** Reads what a claim asks for, by annotation or through a populator. */
@NullMarked
package io.decant.transfer.request;

import org.jspecify.annotations.NullMarked;
