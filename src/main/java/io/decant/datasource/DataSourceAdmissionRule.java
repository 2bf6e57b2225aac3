package io.decant.datasource;

import io.decant.api.Annotations;
import io.decant.api.DataSource;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.Serialization;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.reconcile.Reason;
import io.decant.security.grant.AdmissionRule;
import io.decant.security.grant.Grants;
import io.fabric8.kubernetes.api.model.HasMetadata;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;

/**
 * A DataSource may name anything, since whoever clones from it needs rights of their own. But its
 * status describes a source in another namespace only if its writer may clone that source.
 */
@ApplicationScoped
public class DataSourceAdmissionRule implements AdmissionRule {
  private final CustomResourceCaches resources;
  private final Grants grants;

  @Inject
  DataSourceAdmissionRule(CustomResourceCaches resources, Grants grants) {
    this.resources = resources;
    this.grants = grants;
  }

  @Override
  public Class<DataSource> kind() {
    return DataSource.class;
  }

  @Override
  public Optional<DataSource> standing(Key key) {
    return resources.dataSources().get(key);
  }

  @Override
  public boolean podRightsSuffice() {
    return true;
  }

  @Override
  public String asked(HasMetadata request) {
    return Serialization.SERIALIZATION.asJson(kind().cast(request).getSpec().source());
  }

  @Override
  public Demand demand(HasMetadata request) {
    DataSource.Source source = kind().cast(request).getSpec().source();
    String namespace = Meta.namespace(request);
    return new Demand(
        List.of(),
        DataSourceResolver.stored(source.pvc(), source.snapshot(), namespace)
            .map(origin -> origin.needs(namespace))
            .orElse(List.of()));
  }

  /** One that has no grant at all is older than this check, and keeps its status. */
  void requireDescribable(DataSource dataSource) {
    if (Meta.has(dataSource, Annotations.GRANT)
        && !grants.cover(dataSource, asked(dataSource), demand(dataSource).optional())) {
      throw Reason.UNAUTHORIZED.halt(
          "The source is in another namespace, and the writer of DataSource "
              + Meta.key(dataSource)
              + " is not known to have the right to clone it. A user with that right can clone through it, or create it again.");
    }
  }
}
