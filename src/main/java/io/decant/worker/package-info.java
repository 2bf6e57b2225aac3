/** The program that moves bytes: one job in a pod, or one image from a shell. */
@NullMarked
package io.decant.worker;

import org.jspecify.annotations.NullMarked;
