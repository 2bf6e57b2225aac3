package io.decant.security.grant;

import io.decant.api.Annotations;
import io.decant.api.Meta;
import io.decant.reconcile.Reason;
import io.decant.security.pki.CaBundleInjector;
import io.decant.security.pki.KeyRingStore;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/**
 * Refuses a request that needs rights and has no grant, so a check that was skipped fails closed.
 */
@ApplicationScoped
public class Grants {
  private final KeyRingStore keys;
  private final CaBundleInjector injector;

  @Inject
  Grants(KeyRingStore keys, CaBundleInjector injector) {
    this.keys = keys;
    this.injector = injector;
  }

  /** Halts unless the request's grant covers every permission. */
  public void require(HasMetadata request, String asked, List<Permission> needed) {
    if (needed.isEmpty()) {
      return;
    }
    Optional<GrantSigner.Grant> grant = signer().read(request, asked);
    for (Permission permission : needed) {
      if (grant.filter(held -> held.covers(permission)).isEmpty()) {
        throw Reason.UNAUTHORIZED.halt(
            "The admission check has not authorized %s %s to use %s. %s"
                .formatted(
                    request.getKind(),
                    Meta.key(request),
                    permission.describe(),
                    grant.isEmpty() && Meta.has(request, Annotations.GRANT)
                        ? "Its grant is void, as after a restore or a loss of Decant's keys: apply it again."
                        : "It was written while the check was absent, or its source has changed since: create it again, or annotate it with "
                            + Annotations.GRANT
                            + "=renew."));
      }
    }
  }

  /** Whether the request's grant covers every permission. */
  public boolean cover(HasMetadata request, String asked, List<Permission> needed) {
    return needed.isEmpty()
        || signer()
            .read(request, asked)
            .filter(grant -> needed.stream().allMatch(grant::covers))
            .isPresent();
  }

  GrantSigner signer() {
    return new GrantSigner(keys.signer(), injector.installation());
  }
}
