package io.decant.config;

import io.decant.api.CdiConfig;
import io.decant.api.Meta;
import io.decant.kube.Pods;
import io.decant.kube.cache.Caches;
import io.fabric8.kubernetes.api.model.Pod;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The overhead that KubeVirt is told of. It cuts a running VM's disk when that rises, and a VM that
 * ran without exactly one CDI object was given its guess. So the figure is held at that guess until
 * no VM runs.
 */
@ApplicationScoped
class PublishedOverhead {
  private static final String KUBEVIRTS_GUESS = "0.055";

  private final Caches caches;
  private final CdiSettings cdiSettings;

  @Inject
  PublishedOverhead(Caches caches, CdiSettings cdiSettings) {
    this.caches = caches;
    this.cdiSettings = cdiSettings;
  }

  static boolean isVirtualMachine(Pod pod) {
    return Meta.name(pod).startsWith("virt-launcher-") && !Pods.claims(pod).isEmpty();
  }

  boolean virtualMachinesRun() {
    return caches.pods().list().stream().anyMatch(pod -> isVirtualMachine(pod) && !Pods.ended(pod));
  }

  CdiConfig.Overhead of(boolean held) {
    return new CdiConfig.Overhead(
        text(null, held),
        caches.classes().list().stream()
            .map(Meta::name)
            .collect(Collectors.toMap(name -> name, name -> text(name, held))));
  }

  private String text(@Nullable String className, boolean held) {
    String chosen = cdiSettings.overheadText(className);
    return held && Double.parseDouble(chosen) > Double.parseDouble(KUBEVIRTS_GUESS)
        ? KUBEVIRTS_GUESS
        : chosen;
  }
}
