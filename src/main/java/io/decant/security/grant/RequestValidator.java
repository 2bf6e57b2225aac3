package io.decant.security.grant;

import io.fabric8.kubernetes.api.model.HasMetadata;
import org.jspecify.annotations.Nullable;

/** Refuses a request at once for what its schema cannot tell. It grants nothing. */
public interface RequestValidator<T extends HasMetadata> {
  Class<T> kind();

  /** Throws {@link io.decant.reconcile.Halt}. {@code before} is null for a new object. */
  void validate(T request, @Nullable T before);
}
