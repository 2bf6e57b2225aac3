/** The upload proxy and the aggregated API that issues its tokens. */
@NullMarked
package io.decant.web.upload;

import org.jspecify.annotations.NullMarked;
