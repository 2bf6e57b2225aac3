package io.decant.local.claim;

import io.decant.api.Annotations;
import io.decant.api.Claims;
import io.decant.api.Meta;
import io.decant.api.Sizes;
import io.decant.kube.Topology;
import io.decant.local.AnnotationProtocol;
import io.decant.protocol.CsiDriver;
import io.decant.protocol.VolumeSpec;
import io.decant.provision.LocalVolume;
import io.decant.provision.VolumePlugin;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeBuilder;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.storage.StorageClass;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a claim asks of the provisioner, in either of the two ways.
 *
 * @param storageClass empty for an annotated claim that has no class
 */
public record ProvisioningRequest(
    PersistentVolumeClaim claim,
    Optional<StorageClass> storageClass,
    ClassParameters parameters,
    VolumePlugin plugin) {

  /** Keeps a PersistentVolume until its storage is deleted. */
  public static final String FINALIZER = "decant.io/storage";

  public static final String HOSTNAME = "kubernetes.io/hostname";

  /** A clone must not be Bound before it is complete, so it never follows that protocol. */
  boolean byAnnotation() {
    return AnnotationProtocol.isAskedBy(claim) && claim.getSpec().getDataSourceRef() == null;
  }

  boolean byCsiDriver() {
    return storageClass.filter(found -> found.getProvisioner().equals(CsiDriver.NAME)).isPresent();
  }

  /** A clone has its source's filesystem, whatever its class would make. */
  ProvisioningRequest withFsType(String fsType) {
    return new ProvisioningRequest(
        claim,
        storageClass,
        new ClassParameters(parameters.plugin(), parameters.pool(), fsType),
        plugin);
  }

  long bytes() {
    return Sizes.storage(template().getCapacity());
  }

  long poolBytes() {
    PersistentVolumeSpec volume = template();
    return wanted(Sizes.storage(volume.getCapacity()), LocalVolume.fsTypeOf(volume)).poolBytes();
  }

  boolean allows(Node node) {
    return storageClass.map(found -> Topology.of(found).test(node)).orElse(true);
  }

  /** The claim's volume, were it on that node. */
  PersistentVolume volumeOn(Node node) {
    // The annotation protocol promises Delete, whatever the class says.
    String reclaimPolicy =
        storageClass
            .filter(_ -> !byAnnotation())
            .map(StorageClass::getReclaimPolicy)
            .orElse("Delete");
    return new PersistentVolumeBuilder()
        .withNewMetadata()
        .withName(LocalVolume.nameFor(claim))
        .withFinalizers(FINALIZER)
        .addToAnnotations(
            Annotations.PROVISIONED_BY, byCsiDriver() ? CsiDriver.NAME : Claims.LOCAL_PROVISIONER)
        .addToAnnotations(LocalVolume.NODE, Meta.name(node))
        .addToAnnotations(LocalVolume.POOL, parameters.pool())
        .addToAnnotations(LocalVolume.PLUGIN, plugin.name())
        .addToAnnotations(byAnnotation() ? AnnotationProtocol.marksOfNewVolume(claim) : Map.of())
        .endMetadata()
        .withNewSpecLike(template())
        .withStorageClassName(storageClass.map(Meta::name).orElse(""))
        .withAccessModes(claim.getSpec().getAccessModes())
        .withVolumeMode(Claims.block(claim) ? Claims.BLOCK : Claims.FILESYSTEM)
        .withPersistentVolumeReclaimPolicy(reclaimPolicy)
        .addAllToMountOptions(storageClass.map(StorageClass::getMountOptions).orElse(List.of()))
        .withNewClaimRef()
        .withApiVersion("v1")
        .withKind("PersistentVolumeClaim")
        .withNamespace(Meta.namespace(claim))
        .withName(Meta.name(claim))
        .withUid(Meta.uid(claim))
        .endClaimRef()
        .withNewNodeAffinity()
        .withNewRequired()
        .addNewNodeSelectorTerm()
        .addNewMatchExpression()
        .withKey(HOSTNAME)
        .withOperator("In")
        .withValues(Meta.label(node, HOSTNAME).orElse(Meta.name(node)))
        .endMatchExpression()
        .endNodeSelectorTerm()
        .endRequired()
        .endNodeAffinity()
        .endSpec()
        .build();
  }

  private PersistentVolumeSpec template() {
    VolumeSpec wanted = wanted(Claims.requestedBytes(claim), parameters.fsType());
    PersistentVolumeSpec template = plugin.template(wanted, Claims.block(claim));
    if (!byCsiDriver()) {
      return template;
    }
    return template
        .edit()
        .withLocal(null)
        .withNewCsi()
        .withDriver(CsiDriver.NAME)
        .withVolumeHandle(CsiDriver.volumeHandle(wanted))
        .withFsType(Meta.text(LocalVolume.fsTypeOf(template)).orElse(null))
        .endCsi()
        .build();
  }

  private VolumeSpec wanted(long bytes, String fsType) {
    return new VolumeSpec(
        parameters.pool(), LocalVolume.nameFor(claim), plugin.name(), bytes, fsType, Map.of());
  }
}
