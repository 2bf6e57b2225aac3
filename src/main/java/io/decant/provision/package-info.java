/** What a volume plugin is written against. The names of these types are fixed. */
@NullMarked
package io.decant.provision;

import org.jspecify.annotations.NullMarked;
