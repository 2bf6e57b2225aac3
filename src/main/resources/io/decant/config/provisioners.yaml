# What storage drivers support. The first entry that fits a StorageClass counts.
#
#   drivers        names of provisioners; *.NAME also fits one with an operator's prefix
#   when           class parameters and the patterns that their values match, all in lower case
#                  and without csi.storage.k8s.io/; an absent parameter is empty
#   modes          best first: sharedBlock and sharedFiles are ReadWriteMany, which a VM needs to
#                  migrate; block and files are ReadWriteOnce
#   cloneStrategy  if it is not snapshot
#   minimum        the smallest volume, if the driver refuses a smaller request
provisioners:
  # Storage on one node
  - drivers: [decant.io/local]
    when: {plugin: directory}
    modes: [files]
    cloneStrategy: csi-clone
  - drivers: [decant.io/local, local.csi.decant.io]
    modes: [files, block]
    cloneStrategy: csi-clone
  - drivers: [topolvm.io, topolvm.cybozu.com]
    modes: [block, files]
  - drivers: [hostpath.csi.k8s.io]
    modes: [files, block]
  - drivers: [kubevirt.io.hostpath-provisioner]
    when: {overlaycsi: .+}
    modes: [sharedFiles, files]
    cloneStrategy: copy
  - drivers:
      - directpv-min-io
      - k8s.io/minikube-hostpath
      - kubevirt.io.hostpath-provisioner
      - kubevirt.io/hostpath-provisioner
      - rancher.io/local-path
    modes: [files]
    cloneStrategy: copy

  # Storage that runs in the cluster
  - drivers: ["*.rbd.csi.ceph.com", kubernetes.io/rbd, kubesan.gitlab.io]
    modes: [sharedBlock, block, files]
    cloneStrategy: csi-clone
  - drivers: ["*.cephfs.csi.ceph.com"]
    modes: [sharedFiles, files]
    cloneStrategy: csi-clone
  - drivers: [linstor.csi.linbit.com]
    modes: [sharedBlock, block, files]
  - drivers: [driver.longhorn.io]
    when: {migratable: "true"}
    modes: [sharedBlock, block, files]
  - drivers: [driver.longhorn.io]
    when: {nfsoptions: .+}
    modes: [sharedFiles, files, block]
  - drivers: [driver.longhorn.io]
    modes: [block, files]
  - drivers: [pxd.portworx.com]
    when: {backend: pure_block}
    modes: [sharedBlock, block, files]
    cloneStrategy: csi-clone
  - drivers: [pxd.portworx.com]
    when: {backend: pure_(fa_)?file}
    modes: [sharedFiles, files]
    cloneStrategy: csi-clone
  - drivers: [pxd.portworx.com, kubernetes.io/portworx-volume]
    when: {sharedv4_mount_options: .*nolock.*}
    modes: [sharedFiles, files]
    cloneStrategy: csi-clone
  - drivers: [pxd.portworx.com, kubernetes.io/portworx-volume]
    modes: [sharedBlock, sharedFiles, block, files]
    cloneStrategy: csi-clone
  - drivers: [storageos, kubernetes.io/storageos]
    modes: [files]

  # File servers
  - drivers:
      - efs.csi.aws.com
      - file.csi.azure.com
      - k8s-sigs.io/nfs-subdir-external-provisioner
      - kubernetes.io/azure-file
      - nfs.csi.k8s.io
      - smb.csi.k8s.io
    modes: [sharedFiles, files]
    cloneStrategy: copy
  - drivers: [manila.csi.openstack.org, nfs.manila.csi.openstack.org, cephfs.manila.csi.openstack.org]
    modes: [sharedFiles, files]
  - drivers: [csi-isilon.dellemc.com, spectrumscale.csi.ibm.com]
    modes: [sharedFiles, files]
    cloneStrategy: csi-clone

  # Arrays that serve either files or devices
  - drivers: [csi.trident.netapp.io]
    when: {backendtype: ontap-san.*|solidfire-san}
    modes: [sharedBlock, block, files]
  - drivers: [csi.trident.netapp.io]
    when: {backendtype: ontap-nas.*|azure-netapp-files}
    modes: [sharedFiles, files]
  - drivers: [csi.trident.netapp.io]
    when: {backendtype: google-cloud-netapp-volumes}
    modes: [sharedFiles, files]
    minimum: 1Gi
  - drivers: [csi-powermax.dellemc.com, csi-powerstore.dellemc.com, csi-vxflexos.dellemc.com]
    when: {fstype: nfs}
    modes: [sharedFiles, files]
  - drivers: [csi-unity.dellemc.com, csi.huawei.com]
    when: {protocol: nfs}
    modes: [sharedFiles, files]
  - drivers: [csi.huawei.com]
    when: {volumetype: fs}
    modes: [sharedFiles, files]
  - drivers: [csi-unity.dellemc.com, csi.huawei.com]
    modes: [sharedBlock, block, files]
  - drivers: [csi-powerstore.dellemc.com]
    modes: [sharedBlock, block, files]
    cloneStrategy: copy
  - drivers: [infinibox-csi-driver]
    when: {storage_protocol: nfs.*}
    modes: [sharedFiles, files]
    cloneStrategy: csi-clone
  - drivers: [csi.san.synology.com]
    when: {protocol: nfs.*|smb}
    modes: [sharedFiles, files]
    cloneStrategy: csi-clone
    minimum: 1Gi
  - drivers: [csi.san.synology.com, hspc.csi.hitachi.com]
    modes: [sharedBlock, block, files]
    cloneStrategy: csi-clone
    minimum: 1Gi
  - drivers: [xspc.csi.hpe.com]
    modes: [files]
    minimum: 1Gi
  - drivers:
      - block.csi.ibm.com
      - blockvolume.csi.oraclecloud.com
      - csi-powermax.dellemc.com
      - csi-vxflexos.dellemc.com
      - csi.hpe.com
      - infinibox-csi-driver
    modes: [sharedBlock, block, files]
    cloneStrategy: csi-clone

  # Clouds and hypervisors
  - drivers: [ebs.csi.aws.com]
    when: {type: io2}
    modes: [sharedBlock, block, files]
    minimum: 4Gi
  - drivers: [ebs.csi.aws.com]
    when: {type: io1}
    modes: [block, files]
    minimum: 4Gi
  - drivers: [ebs.csi.aws.com]
    when: {type: st1|sc1}
    modes: [block, files]
    minimum: 125Gi
  - drivers: [pd.csi.storage.gke.io]
    when: {type: hyperdisk-balanced.*}
    modes: [sharedBlock, block, files]
    minimum: 4Gi
  - drivers: [vpc.file.csi.ibm.io]
    when: {profile: dp2, vmstate: "true"}
    modes: [files]
    minimum: 10Gi
  - drivers: [vpc.file.csi.ibm.io]
    when: {profile: dp2}
    modes: [sharedFiles, files]
    minimum: 10Gi
  - drivers: [vpc.file.csi.ibm.io]
    when: {vmstate: "true"}
    modes: [files]
    minimum: 1Gi
  - drivers: [vpc.file.csi.ibm.io]
    modes: [sharedFiles, files]
    minimum: 1Gi
  - drivers: [vpc.block.csi.ibm.io]
    modes: [block, files]
    cloneStrategy: copy
  - drivers: [csi.vsphere.vmware.com]
    when: {fstype: nfs.*}
    modes: [sharedFiles, block, files]
  - drivers:
      - cinder.csi.openstack.org
      - csi.ovirt.org
      - csi.vsphere.vmware.com
      - disk.csi.azure.com
      - ebs.csi.aws.com
      - kubernetes.io/aws-ebs
      - kubernetes.io/azure-disk
      - kubernetes.io/gce-pd
      - pd.csi.storage.gke.io
    modes: [block, files]
