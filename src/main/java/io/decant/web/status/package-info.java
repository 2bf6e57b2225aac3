/** The status API and the dry run. */
@NullMarked
package io.decant.web.status;

import org.jspecify.annotations.NullMarked;
