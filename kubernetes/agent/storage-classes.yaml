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
