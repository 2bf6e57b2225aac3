package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.api.Serialization;
import io.decant.api.Sizes;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.datavolume.DataVolumeAdmissionRule;
import io.decant.e2e.support.Await;
import io.decant.security.grant.Admission;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.authentication.UserInfoBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.cache.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One request, for a claim named {@code target}, in namespaces of its own: {@code scenario7} and
 * {@code scenario7-golden}.
 */
final class Scenario {
  private static final Pattern NAME = Pattern.compile("\\bscenario\\d+");
  private static final Pattern UID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
  private static final AtomicInteger COUNT = new AtomicInteger();

  private final Lab lab;
  private final Simulation simulation;
  private final String name = "scenario" + COUNT.incrementAndGet();
  private String manifest = "";

  Scenario(Lab lab) {
    this.lab = lab;
    this.simulation = lab.simulation();
    namespace(name);
  }

  /** The scenario that a request, an object or a command belongs to. */
  static Optional<String> namedIn(String text) {
    return NAME.matcher(text).results().map(java.util.regex.MatchResult::group).findFirst();
  }

  String name() {
    return name;
  }

  /** Null until it exists. */
  PersistentVolumeClaim target() {
    return simulation.claim(name, "target");
  }

  /**
   * Makes the claim {@code golden}, in the other namespace if it is {@code foreign}, and returns a
   * reference to it.
   */
  String golden(String className, boolean foreign) {
    String namespace = foreign ? namespace(name + "-golden") : name;
    lab.create(namespace, claim("golden", className, Driver.CONTENT + ": gold"));
    awaitBound(namespace, "golden");
    return "{namespace: %s, name: golden}".formatted(namespace);
  }

  /** The same for a snapshot of such a claim. */
  String goldenSnapshot(String className) {
    golden(className, false);
    lab.create(name, snapshotOfGolden("golden"));
    awaitSnapshot("golden");
    return "{namespace: %s, name: golden}".formatted(name);
  }

  void awaitSnapshot(String snapshot) {
    Await.until(
        "the snapshot",
        () ->
            Optional.ofNullable(simulation.snapshots.getByKey(name + "/" + snapshot))
                .filter(VolumeSnapshot::ready)
                .isPresent());
  }

  void draftLocalSnapshot() {
    golden("local-csi", false);
    manifest = snapshotOfGolden("target");
  }

  void draftLocalRestore() {
    goldenSnapshot("local-csi");
    manifest =
        claim("target", "local-csi", "")
            .replace(
                "spec: {",
                "spec: {dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: golden}, ");
  }

  private static String snapshotOfGolden(String name) {
    return "{apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot, metadata: {name: %s}, spec: {source: {persistentVolumeClaimName: golden}}}"
        .formatted(name);
  }

  /** Drafts the request as a DataVolume, with the grant that admission would give it. */
  void draftDataVolume(
      Replica admitting, String source, String className, String size, String annotations) {
    DataVolume volume =
        Serialization.SERIALIZATION.unmarshal(
            """
        apiVersion: cdi.kubevirt.io/v1beta1
        kind: DataVolume
        metadata: {namespace: %s, name: target, annotations: {%s}}
        spec: {source: {%s}, pvc: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}}
        """
                .formatted(name, annotations, source, className, size),
            DataVolume.class);
    var writer = new UserInfoBuilder().withUsername("admin").withGroups("system:masters").build();
    admitting
        .bean(Admission.class)
        .admit(admitting.bean(DataVolumeAdmissionRule.class), writer, volume, null, false)
        .ifPresent(grant -> volume.getMetadata().getAnnotations().put(Annotations.GRANT, grant));
    manifest = Serialization.SERIALIZATION.asJson(volume);
  }

  /** One whose deletion takes its imports and its DataSource along. */
  void draftCron(String source, String className) {
    manifest =
        """
      apiVersion: cdi.kubevirt.io/v1beta1
      kind: DataImportCron
      metadata: {name: target}
      spec:
        {schedule: '@yearly', managedDataSource: target, retentionPolicy: None,
         template: {spec: {source: {%s}, storage: {storageClassName: %s, resources: {requests: {storage: 1Mi}}}}}}
      """
            .formatted(source, className);
  }

  void draftClaim(String className, String annotations) {
    manifest = claim("target", className, annotations);
  }

  void create() {
    lab.create(name, manifest);
  }

  /** For a workflow that starts from a local volume in use. */
  void provisionLocally() {
    draftClaim("local", "");
    create();
    awaitBound(name, "target");
    Await.until("the storage", () -> state().stream().anyMatch(line -> line.contains("PUBLISHED")));
  }

  Simulation simulation() {
    return simulation;
  }

  /** Starts a pod that has the source mounted writable, and writes to it. */
  void startWriter() {
    lab.create(
        Meta.namespace(simulation.source(name)),
        """
        {apiVersion: v1, kind: Pod, metadata: {name: writer}, spec: {
          containers: [{name: main, image: never-run, volumeMounts: [{name: disk, mountPath: /disk}]}],
          volumes: [{name: disk, persistentVolumeClaim: {claimName: golden}}]}}
        """);
    simulation.writeSource(name);
  }

  void stopWriter() {
    lab.admin()
        .pods()
        .inNamespace(Meta.namespace(simulation.source(name)))
        .withName("writer")
        .delete();
  }

  /** What the manual tells the owner of a clone whose source changed. */
  void retryIfTheSourceChanged() {
    PersistentVolumeClaim target = target();
    if (target != null
        && Meta.is(target, Annotations.STATE, "Failed")
        && Meta.is(target, Annotations.REASON, "CloneSourceChanged")) {
      lab.admin()
          .resource(target)
          .patch(
              PatchContext.of(PatchType.JSON_MERGE),
              "{\"metadata\": {\"annotations\": {\"decant.io/state\": null}}}");
    }
  }

  void expand() {
    simulation.patch(
        target(), null, "\"spec\": {\"resources\": {\"requests\": {\"storage\": \"2Mi\"}}}");
  }

  void delete() {
    lab.admin().resource("---\n" + manifest).inNamespace(name).delete();
  }

  /**
   * A line for each object and each piece of storage, without what differs between any two runs.
   */
  List<String> state() {
    Stream<String> objects =
        Stream.<Store<? extends HasMetadata>>of(
                simulation.crons,
                simulation.dataSources,
                simulation.dataVolumes,
                simulation.claims,
                simulation.volumes,
                simulation.pods,
                simulation.secrets,
                simulation.snapshots,
                simulation.snapshotContents)
            .<HasMetadata>flatMap(store -> store.list().stream())
            .filter(object -> owns(home(object)))
            .map(this::describe);
    Stream<String> storage =
        lab.agent().volumes().stream()
            .filter(stored -> namedIn(stored.spec().tags().toString()).equals(Optional.of(name)))
            .map(stored -> "Storage " + stored.state() + " " + stored.spec().bytes());
    return Stream.concat(objects, storage)
        .map(line -> UID.matcher(line.replace(name, "scenario")).replaceAll("UID"))
        .sorted()
        .toList();
  }

  private boolean owns(String namespace) {
    return namespace.startsWith(name)
        && (namespace.length() == name.length() || namespace.charAt(name.length()) == '-');
  }

  private static String home(HasMetadata object) {
    return switch (object) {
      case PersistentVolume volume -> volume.getSpec().getClaimRef().getNamespace();
      case VolumeSnapshotContent content -> content.getSpec().volumeSnapshotRef().getNamespace();
      default -> Meta.namespace(object);
    };
  }

  private String describe(HasMetadata object) {
    Map<String, String> annotations = new TreeMap<>(Meta.annotations(object));
    annotations
        .keySet()
        .removeIf(
            key ->
                key.contains("kubernetes.io/")
                    || Set.of(
                            Annotations.TIMELINE,
                            Annotations.TRANSFER,
                            Annotations.FAILED_REQUEST,
                            Annotations.GRANT,
                            Annotations.SEAL,
                            "decant.io/importOf")
                        .contains(key));
    annotations.replace(Annotations.LAST_USE, "TIME");
    String detail =
        switch (object) {
          case DataImportCron cron ->
              Stream.ofNullable(cron.status().conditions())
                  .flatMap(List::stream)
                  .map(condition -> condition.type() + "=" + condition.status())
                  .toList()
                  .toString();
          case DataSource source ->
              Stream.ofNullable(source.getSpec().source().pvc())
                  .map(NamespacedName::name)
                  .toList()
                  .toString();
          case DataVolume volume ->
              volume.status().phase()
                  + " "
                  + volume.status().progress()
                  + " restarts "
                  + volume.status().restartCount();
          case PersistentVolumeClaim claim ->
              "%s %d holds <%s>"
                  .formatted(
                      Claims.phase(claim), Claims.capacityBytes(claim), simulation.content(claim));
          case PersistentVolume volume ->
              "%s %d for %s"
                  .formatted(
                      volume.getStatus().getPhase(),
                      Sizes.storage(volume.getSpec().getCapacity()),
                      volume.getSpec().getClaimRef().getName());
          case VolumeSnapshot snapshot -> snapshot.ready() ? "ready" : "unready";
          default -> "";
        };
    List<String> finalizers =
        object.getFinalizers().stream()
            .filter(finalizer -> !finalizer.matches("(snapshot.storage.)?kubernetes.io/.*"))
            .toList();
    return "%s %s %s%s finalizers %s %s"
        .formatted(
            object.getKind(),
            Meta.key(object),
            Meta.deleting(object) ? "deleting " : "",
            detail,
            finalizers,
            annotations);
  }

  private void awaitBound(String namespace, String claim) {
    Await.until(
        claim + " to be bound",
        () ->
            Optional.ofNullable(simulation.claim(namespace, claim))
                .filter(Claims::bound)
                .isPresent());
  }

  private String namespace(String wanted) {
    lab.admin()
        .resource(new NamespaceBuilder().withNewMetadata().withName(wanted).endMetadata().build())
        .create();
    return wanted;
  }

  private static String claim(String name, String className, String annotations) {
    return """
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: %s, annotations: {%s}}
        spec: {storageClassName: %s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}
        """
        .formatted(name, annotations, className);
  }
}
