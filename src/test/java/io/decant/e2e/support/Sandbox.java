package io.decant.e2e.support;

import io.decant.api.VolumeSnapshot;
import io.decant.protocol.CsiDriver;
import io.fabric8.kubernetes.api.model.Event;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.api.model.rbac.PolicyRuleBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBindingBuilder;
import io.fabric8.kubernetes.api.model.rbac.RoleBuilder;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import io.fabric8.kubernetes.api.model.storage.StorageClassBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.awaitility.Awaitility;

/** A namespace of one test's own, under the {@code restricted} Pod Security profile. */
public final class Sandbox implements AutoCloseable {
  private static final String ENFORCE = "pod-security.kubernetes.io/enforce";

  private final KubernetesClient admin = Cluster.admin();
  private final List<Runnable> cleanUps = new CopyOnWriteArrayList<>();
  private final String namespace;

  /** Cleans up after a run that is interrupted. */
  private final Thread onExit = new Thread(this::delete);

  public Sandbox() {
    var wanted =
        new NamespaceBuilder()
            .withNewMetadata()
            .withGenerateName("test-")
            .addToLabels(ENFORCE, "restricted")
            .endMetadata()
            .build();
    namespace = admin.resource(wanted).create().getMetadata().getName();
    Runtime.getRuntime().addShutdownHook(onExit);
    // Pods are refused until it exists.
    Await.until(
        "the default service account",
        () -> admin.serviceAccounts().inNamespace(namespace).withName("default").get() != null);
  }

  public String namespace() {
    return namespace;
  }

  /** Changes the Pod Security profile, to {@code baseline} for example. */
  public void enforce(String profile) {
    admin
        .namespaces()
        .withName(namespace)
        .unlock()
        .edit(now -> now.edit().editMetadata().addToLabels(ENFORCE, profile).endMetadata().build());
    // Admission reads the label from a cache.
    Await.until("the profile " + profile, () -> refusesRoot() == profile.equals("restricted"));
  }

  private boolean refusesRoot() {
    Pod pod =
        new PodBuilder()
            .withNewMetadata()
            .withName("root")
            .endMetadata()
            .withSpec(shell().asRoot().spec("true"))
            .build();
    try {
      admin.pods().inNamespace(namespace).resource(pod).dryRun().create();
      return false;
    } catch (KubernetesClientException refusal) {
      return String.valueOf(refusal.getMessage()).contains("violates PodSecurity");
    }
  }

  public Claim.Builder claim(String name) {
    return new Claim.Builder(this, name);
  }

  public Shell shell() {
    return new Shell(namespace);
  }

  /** Creates the object here or, if it is cluster-scoped, for as long as this sandbox lasts. */
  public <T extends HasMetadata> T create(T object) {
    T created = admin.resource(object).inNamespace(namespace).create();
    if (created.getMetadata().getNamespace() == null) {
      cleanUps.add(() -> admin.resource(created).delete());
    }
    return created;
  }

  /** Like {@link #create}, from one YAML document. */
  public HasMetadata create(String yaml) {
    return create(admin.getKubernetesSerialization().<HasMetadata>unmarshal(yaml));
  }

  /** Makes a WaitForFirstConsumer class of Decant's provisioner, and returns its name. */
  public String localClass(Map<String, String> parameters, Consumer<StorageClass> change) {
    StorageClass storageClass =
        new StorageClassBuilder()
            .withNewMetadata()
            .withGenerateName(namespace + "-")
            .endMetadata()
            .withProvisioner("decant.io/local")
            .withVolumeBindingMode("WaitForFirstConsumer")
            .withAllowVolumeExpansion()
            .withParameters(parameters)
            .build();
    change.accept(storageClass);
    return create(storageClass).getMetadata().getName();
  }

  /** The same for Decant's CSI driver. */
  public String csiClass(Map<String, String> parameters, Consumer<StorageClass> change) {
    return localClass(
        parameters,
        storageClass -> {
          storageClass.setProvisioner(CsiDriver.NAME);
          change.accept(storageClass);
        });
  }

  /** Shows every version of this namespace's objects of a kind, until the result is closed. */
  public <T extends HasMetadata> Watch watch(Class<T> kind, Consumer<T> observer) {
    return Cluster.watch(admin.resources(kind).inNamespace(namespace), observer);
  }

  public List<Pod> pods() {
    return admin.pods().inNamespace(namespace).list().getItems();
  }

  /** The PersistentVolumes that are reserved for this namespace's claims. */
  public List<PersistentVolume> volumes() {
    return admin.persistentVolumes().list().getItems().stream()
        .filter(this::isReservedHere)
        .toList();
  }

  /** Deletes the pods and claims, and waits until their volumes are gone. */
  public void empty() {
    admin.pods().inNamespace(namespace).withGracePeriod(0).delete();
    admin.persistentVolumeClaims().inNamespace(namespace).delete();
    admin.resources(VolumeSnapshot.class).inNamespace(namespace).delete();
    try (var volumes = admin.persistentVolumes().inform()) {
      Awaitility.await("the volumes to go")
          .atMost(Duration.ofMinutes(10))
          .until(() -> volumes.getStore().list().stream().noneMatch(this::isReservedHere));
    }
  }

  private boolean isReservedHere(PersistentVolume volume) {
    var claim = volume.getSpec().getClaimRef();
    return claim != null && namespace.equals(claim.getNamespace());
  }

  public List<Event> events() {
    return admin.v1().events().inNamespace(namespace).list().getItems();
  }

  public Event awaitEvent(String objectName, String reason) {
    return Await.until(
            "event " + reason + " on " + objectName,
            () ->
                events().stream()
                    .filter(event -> objectName.equals(event.getInvolvedObject().getName()))
                    .filter(event -> reason.equals(event.getReason()))
                    .findFirst(),
            Optional::isPresent)
        .orElseThrow();
  }

  /** A service account of this namespace that has only these rights, and has them only here. */
  public User user(String name, PolicyRule... rules) {
    create(new ServiceAccountBuilder().withNewMetadata().withName(name).endMetadata().build());
    String token =
        admin
            .serviceAccounts()
            .inNamespace(namespace)
            .withName(name)
            .tokenRequest()
            .getStatus()
            .getToken();
    var user = new User(namespace, name, token, Cluster.withToken(token));
    cleanUps.add(user.client()::close);
    grant(user, rules);
    return user;
  }

  /** Gives a user, of any sandbox, further rights in this one. */
  public void grant(User user, PolicyRule... rules) {
    var role =
        create(
            new RoleBuilder()
                .withNewMetadata()
                .withGenerateName(user.name() + "-")
                .endMetadata()
                .withRules(rules)
                .build());
    create(
        new RoleBindingBuilder()
            .withNewMetadata()
            .withName(role.getMetadata().getName())
            .endMetadata()
            .withNewRoleRef("rbac.authorization.k8s.io", "Role", role.getMetadata().getName())
            .addNewSubject("", "ServiceAccount", user.name(), user.namespace())
            .build());
  }

  /** For example {@code may("", "persistentvolumeclaims", "create", "list")}. */
  public static PolicyRule may(String apiGroup, String resource, String... verbs) {
    return new PolicyRuleBuilder()
        .withApiGroups(apiGroup)
        .withResources(resource)
        .withVerbs(verbs)
        .build();
  }

  /** Starts the deletion of everything, and does not wait for it. */
  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(onExit);
    delete();
  }

  private void delete() {
    admin.namespaces().withName(namespace).delete();
    cleanUps.forEach(Runnable::run);
  }

  /** An unprivileged user. */
  public record User(String namespace, String name, String token, KubernetesClient client) {}
}
