/** The CDI object, CDIConfig and storage profiles. */
@NullMarked
package io.decant.config;

import org.jspecify.annotations.NullMarked;
