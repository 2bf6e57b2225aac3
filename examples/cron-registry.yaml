# Follows a container disk's tag. DataVolumes clone the latest import through
#   sourceRef: {kind: DataSource, name: fedora}
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataImportCron
metadata:
  name: fedora
spec:
  schedule: "30 */12 * * *"
  managedDataSource: fedora
  importsToKeep: 2
  template:
    spec:
      source:
        registry:
          url: docker://registry.example.com/containerdisks/fedora:latest
      storage:
        storageClassName: decant
        resources:
          requests:
            storage: 6Gi
