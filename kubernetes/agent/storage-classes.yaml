# Enforced sizes, and snapshots and clones that take no time on any node.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: decant
provisioner: local.csi.decant.io
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
allowVolumeExpansion: true
parameters:
  pool: reflink
  fsType: ext4
---
# The same, straight on the node's filesystem. If that has no reflinks, a snapshot is a copy.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: decant-direct
provisioner: local.csi.decant.io
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
allowVolumeExpansion: true
parameters:
  pool: default
  fsType: ext4
---
# Directories for Filesystem claims, and images for Block claims.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: decant-local
provisioner: decant.io/local
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
allowVolumeExpansion: true
parameters:
  plugin: auto
  pool: default
---
# Images for both, so that a Filesystem claim cannot outgrow its size.
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: decant-image
provisioner: decant.io/local
volumeBindingMode: WaitForFirstConsumer
reclaimPolicy: Delete
allowVolumeExpansion: true
parameters:
  plugin: image
  pool: default
  fsType: ext4
