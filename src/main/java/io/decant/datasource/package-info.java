/** Resolves DataSources, and keeps their status. */
@NullMarked
package io.decant.datasource;

import org.jspecify.annotations.NullMarked;
