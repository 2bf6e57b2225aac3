/** Facts about Kubernetes' own objects and answers. */
@NullMarked
package io.decant.kube;

import org.jspecify.annotations.NullMarked;
