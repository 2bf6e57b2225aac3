package io.decant.api;

import io.fabric8.kubernetes.api.model.Namespaced;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import org.jspecify.annotations.Nullable;

/**
 * Asks for the right to upload to one claim. An aggregated API answers it, and nothing is stored.
 */
@Group(UploadTokenRequest.GROUP)
@Version(Cdi.VERSION)
public final class UploadTokenRequest
    extends CustomResource<UploadTokenRequest.Spec, UploadTokenRequest.Status>
    implements Namespaced {
  public static final String GROUP = "upload." + Cdi.GROUP;

  /** {@code expirationSeconds} asks for a shorter life than the usual one. */
  public record Spec(@Nullable String pvcName, @Nullable Long expirationSeconds) implements Open {}

  public record Status(String token) implements Open {}
}
