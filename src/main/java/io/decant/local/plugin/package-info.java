/** The volume plugins that ship with Decant. */
@NullMarked
package io.decant.local.plugin;

import org.jspecify.annotations.NullMarked;
