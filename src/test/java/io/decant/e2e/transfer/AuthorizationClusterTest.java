package io.decant.e2e.transfer;

import static io.decant.e2e.support.Populators.cloning;
import static io.decant.e2e.support.Sandbox.may;
import static io.decant.e2e.support.Transfers.copying;
import static io.decant.e2e.support.Transfers.follow;
import static io.decant.e2e.support.Transfers.importing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.decant.api.Annotations;
import io.decant.api.Cdi;
import io.decant.api.Claims;
import io.decant.api.Labels;
import io.decant.api.Meta;
import io.decant.api.VolumeCloneSource;
import io.decant.e2e.support.Await;
import io.decant.e2e.support.Claim;
import io.decant.e2e.support.Cluster;
import io.decant.e2e.support.Disk;
import io.decant.e2e.support.Dv;
import io.decant.e2e.support.History;
import io.decant.e2e.support.Leaks;
import io.decant.e2e.support.OnCluster;
import io.decant.e2e.support.Sandbox;
import io.decant.kube.Pods;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.rbac.PolicyRule;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** What an unprivileged user of one namespace can and cannot reach in another. */
@OnCluster
class AuthorizationClusterTest {
  private static final PolicyRule SOURCE = may(Cdi.GROUP, "datavolumes/source", "create");
  private static final String LOCAL = Dv.storage("decant-local", "64Mi");

  private final Sandbox golden;
  private final Sandbox tenant;
  private final Sandbox.User user;
  private final Claim source;

  AuthorizationClusterTest(Sandbox golden, Sandbox tenant) {
    this.golden = golden;
    this.tenant = tenant;
    user =
        tenant.user(
            "user",
            may("", "persistentvolumeclaims", "*"),
            may("", "persistentvolumeclaims/status", "patch"),
            may(Cdi.GROUP, "*", "*"),
            may("apps", "statefulsets", "create"));
    source = golden.claim("source").on(Cluster.nodeA()).create();
  }

  @Test
  void everyWayOfNamingAnotherNamespaceIsRefusedWithTheRoleToGrant() {
    dataSource(golden, "theirs", "pvc: {namespace: '', name: source}");
    dataSource(tenant, "mine", "pvc: {namespace: %s, name: source}".formatted(golden.namespace()));
    dataSource(tenant, "hop", "dataSource: {namespace: '', name: mine}");
    golden.grant(
        user,
        may(Cdi.GROUP, "datasources", "get", "list"),
        may("", "persistentvolumeclaims", "get", "list"));

    assertRefused(() -> copying(tenant.claim("a"), source).createAs(user.client()));
    assertRefused(
        () ->
            tenant
                .claim("a")
                .annotate(
                    Annotations.CLONE_REQUEST,
                    " " + golden.namespace().toUpperCase(Locale.ROOT) + " / source")
                .createAs(user.client()));
    assertRefused(() -> cloning(tenant.claim("a"), source).createAs(user.client()));
    assertRefused(
        () ->
            cloning(tenant.claim("a"), golden, "VolumeSnapshot", "frozen").createAs(user.client()));
    for (String origin :
        List.of(
            Dv.fromClaim(source),
            "source: {snapshot: {namespace: %s, name: frozen}}, ".formatted(golden.namespace()),
            reference(golden, "theirs"),
            reference(golden, "not-there-yet"),
            reference(tenant, "mine"),
            reference(tenant, "hop"))) {
      assertRefused(() -> Dv.createAs(user.client(), tenant, "a", origin + LOCAL));
    }
    Claim plain = tenant.claim("plain").createAs(user.client());
    assertRefused(() -> annotate(plain, Annotations.CLONE_REQUEST, golden.namespace() + "/source"));
    assertRefused(
        () ->
            user.client()
                .resource(plain.get())
                .subresource("status")
                .patch(
                    PatchContext.of(PatchType.JSON_MERGE),
                    annotation(Annotations.CLONE_REQUEST, golden.namespace() + "/source")));
    assertThat(golden.pods()).isEmpty();
  }

  @Test
  void theRightToCloneSufficesAndTemporariesInheritNothing() {
    Disk disk = new Disk(7);
    disk.writeTo(source);
    golden.grant(user, SOURCE);
    tenant.grant(user, may("", "serviceaccounts", "get"));
    try (var pods = new History<>(golden, Pod.class);
        var claims = new History<>(golden, PersistentVolumeClaim.class)) {
      Claim inPlace =
          copying(tenant.claim("in-place").on(Cluster.nodeB()), source).createAs(user.client());
      Claim populated =
          cloning(tenant.claim("populated").on(Cluster.nodeB()), source)
              .annotate("k8s.v1.cni.cncf.io/networks", "tenant-network")
              .annotate(Annotations.SERVICE_ACCOUNT, "user")
              .annotate(Annotations.IMPORT + "endpoint", "http://tenant.invalid/")
              .edit(claim -> claim.getMetadata().getLabels().put("app", "tenant"))
              .createAs(user.client());

      disk.assertIn(follow(inPlace), follow(populated));

      assertThat(claims.temporaries()).hasSize(1);
      assertThat(pods.temporaries())
          .hasSize(3)
          .allMatch(pod -> pod.getSpec().getServiceAccountName().equals("default"));
      assertThat(pods.temporaries())
          .noneMatch(pod -> Pods.canWrite(pod, source.name()), "can write the source");
      assertThat(Stream.concat(pods.temporaries().stream(), claims.temporaries().stream()))
          .noneMatch(
              object -> (Meta.annotations(object) + " " + Meta.labels(object)).contains("tenant"));
      Leaks.awaitNone(inPlace, populated);
    }
  }

  @Test
  void theRightToCreatePodsCountsForADataVolumeButNotForAClaim() {
    golden.grant(user, may("", "pods", "create"));

    assertRefused(() -> copying(tenant.claim("claim"), source).createAs(user.client()));
    String snapshot =
        "source: {snapshot: {namespace: %s, name: frozen}}, ".formatted(golden.namespace());
    assertRefused(() -> Dv.createAs(user.client(), tenant, "restored", snapshot + LOCAL));
    Dv.createAs(user.client(), tenant, "volume", Dv.fromClaim(source) + LOCAL, Dv.NOW)
        .awaitFilled();
  }

  @Test
  void kubernetesControllersCannotBeUsedToLaunderARequest() {
    String template =
        "metadata: {%%s annotations: {%s: %s/source}}, spec: {storageClassName: decant-local, accessModes: [ReadWriteOnce], resources: {requests: {storage: 64Mi}}}"
            .formatted(Annotations.CLONE_REQUEST, golden.namespace());
    String pod = "containers: [{name: main, image: %s}]".formatted(Cluster.IMAGE);
    tenant.enforce("baseline");
    tenant.grant(user, may("", "pods", "create"));
    user.client()
        .resource(
            """
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: {name: set}
        spec:
          selector: {matchLabels: {app: set}}
          template: {metadata: {labels: {app: set}}, spec: {%s}}
          volumeClaimTemplates: [{%s}]
        """
                .formatted(pod, template.formatted("name: data,")))
        .inNamespace(tenant.namespace())
        .create();
    user.client()
        .resource(
            """
        apiVersion: v1
        kind: Pod
        metadata: {name: ephemeral}
        spec: {%s, volumes: [{name: data, ephemeral: {volumeClaimTemplate: {%s}}}]}
        """
                .formatted(pod, template.formatted("")))
        .inNamespace(tenant.namespace())
        .create();

    assertThat(tenant.awaitEvent("set", "FailedCreate").getMessage())
        .contains("statefulset-controller may not use");
    assertThat(tenant.awaitEvent("ephemeral", "FailedBinding").getMessage())
        .contains("ephemeral-volume-controller may not use");

    Claim claim =
        Dv.createAs(
                user.client(),
                tenant,
                "blank",
                "source: {blank: {}}, " + LOCAL,
                Annotations.CLONE_REQUEST + ": " + golden.namespace() + "/source",
                Annotations.IMPORT + "secretName: login",
                Annotations.SERVICE_ACCOUNT + ": user")
            .claim();
    assertThat(Meta.annotations(claim.get()))
        .doesNotContainKeys(
            Annotations.CLONE_REQUEST,
            Annotations.IMPORT + "secretName",
            Annotations.SERVICE_ACCOUNT);
  }

  @Test
  void aSourceThatIsRepointedAfterAdmissionIsNotRead() {
    golden.grant(
        user,
        may(Cdi.GROUP, "datavolumes/source", "create").edit().withResourceNames("public").build());
    Claim claim =
        cloning(
                tenant.claim("claim").on(Cluster.nodeA()),
                golden,
                "PersistentVolumeClaim",
                "public")
            .createAs(user.client());
    claim.awaitEvent("CloneWithoutSource");
    HasMetadata mine = dataSource(tenant, "mine", "pvc: {namespace: '', name: not-there}");
    Dv repointed =
        Dv.createAs(
            user.client(),
            tenant,
            "repointed",
            reference(tenant, "mine") + Dv.storage("decant-local", ""),
            Dv.NOW);
    Dv early =
        Dv.createAs(user.client(), tenant, "early", reference(tenant, "later") + LOCAL, Dv.NOW);
    repointed.awaitCondition("Ready", "CloneWithoutSource");

    String theirs = "pvc: {namespace: %s, name: source}".formatted(golden.namespace());
    Cluster.admin()
        .resources(VolumeCloneSource.class)
        .inNamespace(golden.namespace())
        .withName(claim.get().getSpec().getDataSourceRef().getName())
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"spec\": {\"source\": {\"name\": \"source\"}}}");
    user.client()
        .resource(mine)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"spec\": {\"source\": {\"pvc\": {\"namespace\": \"%s\", \"name\": \"source\"}}}}"
                .formatted(golden.namespace()));
    dataSource(tenant, "later", theirs);

    claim.awaitAnnotation(Annotations.REASON, "Unauthorized");
    repointed.awaitCondition("Ready", "Unauthorized");
    early.awaitCondition("Ready", "Unauthorized");
    assertThat(golden.pods()).isEmpty();
    assertThat(
            Cluster.admin()
                .persistentVolumeClaims()
                .inNamespace(golden.namespace())
                .list()
                .getItems())
        .hasSize(1);
  }

  @Test
  void forgedMarksConferNothing() {
    Claim granted = copying(tenant.claim("granted"), new Claim(golden, "absent", false)).create();
    String grant = granted.annotation(Annotations.GRANT);
    assertThat(grant).isNotEmpty();
    assertRefused(
        () -> annotate(granted, Annotations.CLONE_REQUEST, golden.namespace() + "/source"));
    assertRefused(
        () ->
            copying(tenant.claim("replayed"), new Claim(golden, "absent", false))
                .annotate(Annotations.GRANT, grant)
                .createAs(user.client()));

    // A claim that poses as a temporary is neither used nor deleted.
    Claim own = tenant.claim("own").on(Cluster.nodeA()).create();
    Claim target = cloning(tenant.claim("target"), own).createAs(user.client());
    String uid = Meta.uid(target.get());
    Claim impostor =
        tenant
            .claim("tmp-pvc-" + uid)
            .on(Cluster.nodeA())
            .annotate(Annotations.OWNER, "PersistentVolumeClaim " + tenant.namespace() + "/target")
            .annotate(Annotations.SEAL, "0".repeat(64))
            .edit(claim -> claim.getMetadata().getLabels().put(Labels.OWNED_BY, uid))
            .createAs(user.client());
    impostor.awaitBound();
    target.annotate(Annotations.BIND_IMMEDIATELY, "true");
    target.awaitAnnotation(Annotations.REASON, "NameTaken");

    // Nor does a claim get a volume by saying that it was filled for it.
    String theirVolume = Meta.name(source.awaitBound());
    annotate(target, "decant.io/filledVolume", theirVolume);
    target.awaitAnnotation("decant.io/filledVolume", "");
    target.delete();
    assertThat(Claims.reservedFor(source.awaitBound(), source.get())).isTrue();
    assertThat(Meta.deleting(impostor.get())).isFalse();
  }

  @Test
  void namingASecretOrAccountTakesTheRightToUseIt() {
    String url = "http://tenant.invalid/disk";
    String secret = "source: {http: {url: '%s', secretRef: login}}".formatted(url);
    String populator =
        "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: VolumeImportSource, metadata: {name: image}, spec: {%s}}"
            .formatted(secret);
    String cause = "the right to read it, or to create pods";
    for (String key :
        List.of(
            Annotations.IMPORT + "secretName",
            Annotations.LEGACY_IMPORT + "secretName",
            Annotations.IMPORT + "secretExtraHeaders.0",
            Annotations.SERVICE_ACCOUNT)) {
      assertRefused(
          () -> importing(tenant.claim("a"), url).annotate(key, "login").createAs(user.client()),
          cause);
    }
    assertRefused(() -> Dv.createAs(user.client(), tenant, "a", secret + ", " + LOCAL), cause);
    assertRefused(
        () ->
            Dv.createAs(
                user.client(),
                tenant,
                "a",
                "source: {blank: {}}, serviceAccountName: default, " + LOCAL),
        cause);
    assertRefused(
        () -> user.client().resource(populator).inNamespace(tenant.namespace()).create(), cause);

    // Nor may someone else's request be pointed at another server.
    Claim theirs =
        tenant
            .claim("theirs")
            .annotate(Annotations.IMPORT + "endpoint", "http://images.invalid/disk")
            .annotate(Annotations.IMPORT + "secretName", "login")
            .create();
    assertRefused(() -> annotate(theirs, Annotations.IMPORT + "endpoint", url), cause);

    tenant.grant(user, may("", "secrets", "get").edit().withResourceNames("login").build());
    Await.asserted(
        () ->
            assertThatCode(() -> annotate(theirs, Annotations.IMPORT + "endpoint", url))
                .doesNotThrowAnyException());
    theirs.awaitAnnotation(Annotations.SOURCE, url);
  }

  private void annotate(Claim claim, String key, String value) {
    user.client()
        .resource(claim.get())
        .patch(PatchContext.of(PatchType.JSON_MERGE), annotation(key, value));
  }

  private static String annotation(String key, String value) {
    return "{\"metadata\": {\"annotations\": {\"%s\": \"%s\"}}}".formatted(key, value);
  }

  private static HasMetadata dataSource(Sandbox in, String name, String source) {
    return in.create(
        "---\n{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataSource, metadata: {name: %s}, spec: {source: {%s}}}"
            .formatted(name, source));
  }

  private static String reference(Sandbox in, String name) {
    return "sourceRef: {kind: DataSource, namespace: %s, name: %s}, "
        .formatted(in.namespace(), name);
  }

  private static void assertRefused(ThrowingCallable request) {
    assertRefused(request, "cdi.kubevirt.io:clone-sourcer");
  }

  private static void assertRefused(ThrowingCallable request, String remedy) {
    assertThatThrownBy(request).hasMessageContainingAll("may not use", remedy);
  }
}
