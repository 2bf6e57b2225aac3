package io.decant.lab;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.DataImportCron;
import io.decant.api.DataSource;
import io.decant.api.DataVolume;
import io.decant.api.Key;
import io.decant.api.Meta;
import io.decant.api.NamespacedName;
import io.decant.api.NodeDrain;
import io.decant.api.ObjectTransfer;
import io.decant.api.Serialization;
import io.decant.api.Sizes;
import io.decant.api.VolumeMove;
import io.decant.api.VolumeSnapshot;
import io.decant.api.VolumeSnapshotContent;
import io.decant.datavolume.DataVolumeAdmissionRule;
import io.decant.e2e.support.Await;
import io.decant.provision.LocalVolume;
import io.decant.security.grant.Admission;
import io.decant.transfer.model.TransferKind;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.NamespaceBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.authentication.UserInfoBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.informers.cache.Store;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.MatchResult;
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
  private static final Pattern NODE_COPY = Pattern.compile("node-copy-\\p{XDigit}+-\\p{XDigit}+");
  private static final Pattern MADE =
      Pattern.compile(NODE_COPY + "|tmp-pvc-" + UID + "|move-" + UID);

  /** The scenario of each claim that Decant has made, which may be in its own namespace. */
  private static final Map<String, String> ADOPTED = new ConcurrentHashMap<>();

  private static final AtomicInteger COUNT = new AtomicInteger();

  private final Lab lab;
  private final Simulation simulation;
  private final String name = "scenario" + COUNT.incrementAndGet();
  private String manifest = "";
  private volatile String firstVolume = "";

  Scenario(Lab lab) {
    this.lab = lab;
    this.simulation = lab.simulation();
    namespace(name);
  }

  /** The scenario that a request, an object or a command belongs to. */
  static Optional<String> namedIn(String text) {
    return Stream.concat(
            NAME.matcher(text).results().map(MatchResult::group),
            MADE.matcher(text)
                .results()
                .flatMap(made -> Stream.ofNullable(ADOPTED.get(made.group()))))
        .findFirst();
  }

  void adopt(String claimJson) {
    MADE.matcher(claimJson).results().forEach(made -> ADOPTED.put(made.group(), name));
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

  /** Leaves a node copy of what the source held before it was written, unseen by the controller. */
  void draftCloneBesideAnOutdatedNodeCopy(Replica admitting) {
    golden("local", false);
    String volume = simulation.source(name).getSpec().getVolumeName();
    String onOtherNode = Annotations.SELECTED_NODE + ": " + Lab.OTHER_NODE;
    simulation.write(volume, "outdated");
    draftDataVolume(
        admitting,
        "pvc: {namespace: %s, name: golden}".formatted(name),
        "local",
        "1Mi",
        onOtherNode);
    createAs("earlier");
    awaitBound(name, "earlier");
    lab.admin().resources(DataVolume.class).inNamespace(name).withName("earlier").delete();
    Await.until("only the source and its copy", this::state, left -> left.size() == 3);
    simulation.write(volume, "gold");
  }

  /** A bound claim that no transfer has filled. */
  void createFilled(String claim, String className, String annotations, String content) {
    lab.create(name, claim(claim, className, annotations));
    awaitBound(name, claim);
    firstVolume = simulation.claim(name, claim).getSpec().getVolumeName();
    simulation.write(firstVolume, content);
  }

  /** The volume of that claim. */
  String firstVolume() {
    return firstVolume;
  }

  MoveScenario moves() {
    return new MoveScenario(lab, this);
  }

  void draft(String request) {
    manifest = request;
  }

  /** As a StatefulSet does the moment its claim is missing. */
  void tryToCreateEmptyTarget() {
    try {
      lab.create(name, claim("target", "local", "example.com/intruder: 'true'"));
    } catch (KubernetesClientException reservedOrTaken) {
      // If it had been admitted, the scenario's state would show it.
    }
  }

  void pause(boolean paused) {
    lab.admin()
        .resource("---\n" + manifest)
        .inNamespace(name)
        .patch(
            PatchContext.of(PatchType.JSON_MERGE),
            "{\"metadata\": {\"annotations\": {\"%s\": %s}}}"
                .formatted(Annotations.PAUSED, paused ? "\"true\"" : "null"));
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

  /** For a drafted DataVolume that needs no grant. */
  void createAs(String other) {
    lab.create(name, manifest.replace("\"target\"", '"' + other + '"'));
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
                simulation.moves,
                simulation.drains,
                simulation.objectTransfers,
                simulation.dataSources,
                simulation.dataVolumes,
                simulation.claims,
                simulation.volumes,
                simulation.pods,
                simulation.secrets,
                simulation.snapshots,
                simulation.snapshotContents)
            .<HasMetadata>flatMap(store -> store.list().stream())
            .filter(object -> !Meta.name(object).equals(MoveScenario.WORKLOAD))
            .filter(object -> owns(home(object)) && !isCompleteNodeCopy(home(object)))
            .map(this::describe);
    Stream<String> storage =
        lab.storage().stream()
            .filter(stored -> namedIn(stored.spec().tags().toString()).equals(Optional.of(name)))
            .filter(stored -> !isCompleteNodeCopy(new LocalVolume("", stored.spec()).taggedClaim()))
            .map(stored -> "Storage " + stored.state() + " " + stored.spec().bytes());
    return Stream.concat(objects, storage)
        .map(
            line ->
                NODE_COPY
                    .matcher(line)
                    .replaceAll("node-copy")
                    .replaceAll("drain-\\p{XDigit}{16}|drained-\\d+", "drain"))
        .map(line -> UID.matcher(line.replace(name, "scenario")).replaceAll("UID"))
        .sorted()
        .toList();
  }

  private boolean owns(Key home) {
    return home.namespace().equals("decant")
        ? namedIn(home.name()).equals(Optional.of(name))
        : home.namespace().equals(name) || home.namespace().equals(name + "-golden");
  }

  /** Such a copy may stay, whatever became of the request. */
  private boolean isCompleteNodeCopy(Key home) {
    PersistentVolumeClaim copy = simulation.claim(home.namespace(), home.name());
    if (copy == null || !NODE_COPY.matcher(home.name()).matches()) {
      return false;
    }
    return Claims.bound(copy) && !Meta.deleting(copy) && TransferKind.finalizerOn(copy).isEmpty();
  }

  private static Key home(HasMetadata object) {
    return switch (object) {
      case PersistentVolume volume -> LocalVolume.claimOf(volume).orElseThrow();
      case VolumeSnapshotContent content ->
          new Key(content.getSpec().volumeSnapshotRef().getNamespace(), Meta.name(content));
      case NodeDrain _ -> new Key(Meta.name(object), "");
      case ObjectTransfer transfer -> transfer.target();
      case Pod pod when Meta.namespace(pod).equals("decant") ->
          new Key("decant", Meta.annotation(pod, Annotations.OWNER).orElse(Meta.name(pod)));
      default -> Meta.key(object);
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
          case VolumeMove move -> move.status().phase();
          case NodeDrain drain -> drain.status().phase();
          case ObjectTransfer transfer -> transfer.status().phase();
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
              "%s %d for %s then %s"
                  .formatted(
                      volume.getStatus().getPhase(),
                      Sizes.storage(volume.getSpec().getCapacity()),
                      volume.getSpec().getClaimRef().getName(),
                      volume.getSpec().getPersistentVolumeReclaimPolicy());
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
