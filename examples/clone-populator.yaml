# Clones the claim of import-annotation.yaml by the fastest route.
apiVersion: cdi.kubevirt.io/v1beta1
kind: VolumeCloneSource
metadata:
  name: annotated
spec:
  source: {kind: PersistentVolumeClaim, name: annotated}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: cloned
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeCloneSource, name: annotated}
  storageClassName: decant
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 4Gi
