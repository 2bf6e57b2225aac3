package io.decant.datavolume;

import io.decant.api.Cdi;
import io.decant.api.CdiConfig;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.StorageProfile;
import io.decant.config.InstalledObjects;
import io.decant.kube.cache.Changed;
import io.decant.kube.cache.CustomResourceCaches;
import io.decant.kube.cache.Watch;
import io.decant.kube.cache.Watches;
import io.decant.kube.write.LiveReader;
import io.decant.kube.write.Writes;
import io.decant.reconcile.Outcome;
import io.decant.runtime.Reconciler;
import io.decant.runtime.Starting;
import io.decant.runtime.WorkQueue;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicy;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicyBinding;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicyBindingBuilder;
import io.fabric8.kubernetes.api.model.admissionregistration.v1.ValidatingAdmissionPolicyBuilder;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import java.util.stream.Stream;

/**
 * Has the API server refuse to delete the definitions while a DataVolume exists, since each would
 * take its claim along. The policy is no part of the manifests, so that it outlasts an uninstall.
 * It sees the DataVolumes of one namespace through each binding, and so needs no controller.
 */
@ApplicationScoped
class DefinitionProtection implements Reconciler {
  private static final String NAME = "decant-keep-definitions";
  private static final String LABEL = "decant.io/protects";

  private final WorkQueue queue;
  private final CustomResourceCaches resources;
  private final LiveReader live;
  private final Writes writes;
  private final Watch<ValidatingAdmissionPolicy> policies;
  private final Watch<ValidatingAdmissionPolicyBinding> bindings;

  @Inject
  DefinitionProtection(
      WorkQueue queue,
      CustomResourceCaches resources,
      LiveReader live,
      Writes writes,
      KubernetesClient client,
      Watches watches) {
    this.queue = queue;
    this.resources = resources;
    this.live = live;
    this.writes = writes;
    policies =
        watches.of(
            client.resources(ValidatingAdmissionPolicy.class).withField("metadata.name", NAME));
    bindings =
        watches.of(client.resources(ValidatingAdmissionPolicyBinding.class).withLabel(LABEL));
  }

  /** Observing makes the container create this bean, and so its watches, in time. */
  void register(@Observes Starting event) {}

  void onDataVolume(@Observes @Changed DataVolume volume) {
    queue.add(this, Key.cluster(Meta.namespace(volume)));
  }

  void onBinding(@Observes @Changed ValidatingAdmissionPolicyBinding binding) {
    Meta.label(binding, LABEL).ifPresent(namespace -> queue.add(this, Key.cluster(namespace)));
  }

  @Override
  public Outcome reconcile(Key namespace) {
    String name = NAME + "." + namespace.name();
    if ((policies.get(NAME).isPresent() && bindings.get(name).isPresent())
        || resources.dataVolumes().list(namespace.name()).isEmpty()) {
      return Outcome.done();
    }
    if (policies.get(NAME).isEmpty()) {
      writes.create(policy());
    }
    live.get(Namespace.class, namespace)
        .filter(found -> !Meta.deleting(found))
        .ifPresent(found -> writes.create(binding(name, found)));
    return Outcome.done();
  }

  private ValidatingAdmissionPolicy policy() {
    return new ValidatingAdmissionPolicyBuilder()
        .withMetadata(InstalledObjects.metadata(NAME, live))
        .withNewSpec()
        .withNewParamKind(
            HasMetadata.getApiVersion(DataVolume.class), HasMetadata.getKind(DataVolume.class))
        .withNewMatchConstraints()
        .addNewResourceRule()
        .withApiGroups(HasMetadata.getGroup(CustomResourceDefinition.class))
        .withApiVersions("*")
        .withResources(HasMetadata.getPlural(CustomResourceDefinition.class))
        // A DataImportCron may own its DataVolumes, and KubeVirt needs the other five.
        .withResourceNames(
            Stream.of(
                    DataVolume.class,
                    DataImportCron.class,
                    DataSource.class,
                    StorageProfile.class,
                    Cdi.class,
                    CdiConfig.class)
                .map(HasMetadata::getFullResourceName)
                .toList())
        .withOperations("DELETE")
        .endResourceRule()
        .endMatchConstraints()
        .addNewValidation()
        .withExpression("false")
        .withMessage(
            "DataVolumes exist, and their claims would be deleted with them. To keep the claims, first run: kubectl delete datavolumes --all --all-namespaces --cascade=orphan")
        .endValidation()
        .endSpec()
        .build();
  }

  private static ValidatingAdmissionPolicyBinding binding(String name, Namespace namespace) {
    return new ValidatingAdmissionPolicyBindingBuilder()
        .withNewMetadata()
        .withName(name)
        .addToLabels(Labels.COMMON)
        .addToLabels(LABEL, Meta.name(namespace))
        .withOwnerReferences(Meta.controlledBy(namespace))
        .endMetadata()
        .withNewSpec()
        .withPolicyName(NAME)
        .withValidationActions("Deny")
        .withNewParamRef()
        .withNamespace(Meta.name(namespace))
        .withSelector(new LabelSelector())
        .withParameterNotFoundAction("Allow")
        .endParamRef()
        .endSpec()
        .build();
  }
}
