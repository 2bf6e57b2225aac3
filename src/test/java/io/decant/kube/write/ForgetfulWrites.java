package io.decant.kube.write;

import io.decant.api.Meta;
import io.decant.runtime.Leadership;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A planted defect that no undisturbed run can show: it deletes only what this process remembers
 * making.
 */
@ApplicationScoped
public class ForgetfulWrites extends Writes {
  private final Set<String> made = ConcurrentHashMap.newKeySet();

  @Inject
  ForgetfulWrites(KubernetesClient client, Leadership leadership) {
    super(client, leadership);
  }

  @Override
  public <T extends HasMetadata> Optional<T> create(T object) {
    made.add(Meta.key(object).toString());
    return super.create(object);
  }

  @Override
  public void delete(HasMetadata read) {
    if (made.contains(Meta.key(read).toString())) {
      super.delete(read);
    }
  }
}
