# A claim that stays unbound until a tar has been uploaded and unpacked into it.
apiVersion: cdi.kubevirt.io/v1beta1
kind: VolumeUploadSource
metadata:
  name: files
spec:
  contentType: archive
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: laptop-files
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  storageClassName: decant
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
  dataSourceRef:
    apiGroup: cdi.kubevirt.io
    kind: VolumeUploadSource
    name: files
