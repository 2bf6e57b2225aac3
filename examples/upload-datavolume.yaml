# A disk that waits for an upload:
#   virtctl image-upload dv laptop-disk --no-create --image-path disk.qcow2
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataVolume
metadata:
  name: laptop-disk
  annotations:
    cdi.kubevirt.io/storage.bind.immediate.requested: "true"
spec:
  source:
    upload: {}
  storage:
    storageClassName: decant
    resources:
      requests:
        storage: 1Gi
