# A claim that stays Pending until its data is complete, with credentials from a Secret.
apiVersion: v1
kind: Secret
metadata:
  name: image-server
stringData:
  accessKeyId: reader
  secretKey: change-me
---
apiVersion: cdi.kubevirt.io/v1beta1
kind: VolumeImportSource
metadata:
  name: debian
spec:
  source:
    http:
      url: https://images.example.com/debian.qcow2
      secretRef: image-server
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: populated
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  dataSourceRef: {apiGroup: cdi.kubevirt.io, kind: VolumeImportSource, name: debian}
  storageClassName: decant
  volumeMode: Block
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 4Gi
