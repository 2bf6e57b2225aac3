apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: local.csi.decant.io
spec:
  attachRequired: false
  fsGroupPolicy: File
  storageCapacity: true
