# A stable name for the disk of import-datavolume.yaml, and a clone of whatever it names.
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataSource
metadata:
  name: debian-latest
spec:
  source:
    pvc: {namespace: default, name: debian}
---
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata:
  name: vm-root
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  sourceRef: {kind: DataSource, name: debian-latest}
  storage:
    storageClassName: decant
