# The shortest import: one annotation on an ordinary claim.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: annotated
  annotations:
    cdi.kubevirt.io/storage.import.endpoint: https://images.example.com/debian.qcow2
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  storageClassName: decant
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 4Gi
