# An import that takes its size from the image, and starts without waiting for a pod.
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata:
  name: debian
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  source:
    http:
      url: https://images.example.com/debian.qcow2
  storage:
    storageClassName: decant
