package io.decant.transfer.request;

import io.decant.api.Key;
import io.decant.api.RequestAnnotations;
import io.decant.kube.cache.Caches;
import io.decant.security.grant.AdmissionRule;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/** What the writer of a claim must be entitled to, in every way that it asks. */
@ApplicationScoped
public class ClaimAdmissionRule implements AdmissionRule {
  private final Caches caches;
  private final List<RequestAdapter> adapters;

  @Inject
  ClaimAdmissionRule(Caches caches, Instance<RequestAdapter> adapters) {
    this.caches = caches;
    this.adapters = adapters.stream().toList();
  }

  @Override
  public Class<PersistentVolumeClaim> kind() {
    return PersistentVolumeClaim.class;
  }

  @Override
  public Optional<PersistentVolumeClaim> standing(Key key) {
    return caches.claims().get(key);
  }

  @Override
  public String asked(HasMetadata request) {
    return RequestAnnotations.asked(kind().cast(request));
  }

  @Override
  public Demand demand(HasMetadata request) {
    return Demand.of(
        adapters.stream()
            .flatMap(adapter -> adapter.needs(kind().cast(request)).stream())
            .distinct()
            .toList());
  }
}
