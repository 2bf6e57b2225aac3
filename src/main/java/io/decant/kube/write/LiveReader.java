package io.decant.kube.write;

import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.runtime.Stale;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodList;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.eclipse.microprofile.faulttolerance.Retry;

/** Reads past the caches, for the moment before an irreversible step. */
@ApplicationScoped
public class LiveReader {
  /** Admission sees names before Kubernetes checks them, and they become part of a URL. */
  private static final Pattern POSSIBLE = Pattern.compile("[a-z0-9][a-z0-9.-]*");

  private final KubernetesClient client;

  @Inject
  LiveReader(KubernetesClient client) {
    this.client = client;
  }

  @Retry(maxRetries = 2, delay = 100, jitter = 50, retryOn = KubernetesClientException.class)
  public <T extends HasMetadata> Optional<T> get(Class<T> kind, Key key) {
    if (!POSSIBLE.matcher(key.name()).matches()
        || !(key.namespace().isEmpty() || POSSIBLE.matcher(key.namespace()).matches())) {
      return Optional.empty();
    }
    var objects = client.resources(kind);
    return Optional.ofNullable(
        key.namespace().isEmpty()
            ? objects.withName(key.name()).get()
            : objects.inNamespace(key.namespace()).withName(key.name()).get());
  }

  @Retry(maxRetries = 2, delay = 100, jitter = 50, retryOn = KubernetesClientException.class)
  public <T extends HasMetadata> List<T> list(Class<T> kind, String namespace) {
    return client.resources(kind).inNamespace(namespace).list().getItems();
  }

  /** They hold only what the cache would, which bounds a page's memory. */
  public List<Pod> pods(String namespace, LabelSelector labels, Predicate<Pod> wanted) {
    List<Pod> found = new ArrayList<>();
    String next = null;
    do {
      PodList page =
          client
              .pods()
              .inNamespace(namespace)
              .withLabelSelector(labels)
              .list(new ListOptionsBuilder().withLimit(500L).withContinue(next).build());
      page.getItems().stream()
          .filter(pod -> pod.getSpec() != null)
          .filter(wanted)
          .forEach(found::add);
      next = page.getMetadata().getContinue();
    } while (Meta.text(next).isPresent());
    return found;
  }

  /** Ends the pass unless the object is still exactly as it was read, and returns all of it. */
  @SuppressWarnings("unchecked")
  public <T extends HasMetadata> T confirm(T read) {
    return get((Class<T>) read.getClass(), Meta.key(read))
        .filter(
            now ->
                now.getMetadata()
                    .getResourceVersion()
                    .equals(read.getMetadata().getResourceVersion()))
        .orElseThrow(() -> new Stale(Meta.key(read) + " has changed."));
  }

  public void confirmAbsent(Class<? extends HasMetadata> kind, Key key) {
    if (get(kind, key).isPresent()) {
      throw new Stale(key + " exists.");
    }
  }

  /** The end of a container's log; empty if the kubelet cannot be asked just now. */
  public List<String> logTail(Pod pod, String container, int lines) {
    try {
      String log =
          client
              .pods()
              .inNamespace(Meta.namespace(pod))
              .withName(Meta.name(pod))
              .inContainer(container)
              .limitBytes(64 * 1024)
              .tailingLines(lines)
              .withReadyWaitTimeout(0)
              .getLog();
      return log == null ? List.of() : log.lines().toList();
    } catch (KubernetesClientException unavailable) {
      return List.of();
    }
  }
}
