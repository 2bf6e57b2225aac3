/** The HTTP surface: probes, the status API and the admission webhook. */
@NullMarked
package io.decant.web;

import org.jspecify.annotations.NullMarked;
