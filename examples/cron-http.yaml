# Follows a file on a web server by its published checksum. Without checksumURL, by its ETag.
apiVersion: cdi.kubevirt.io/v1beta1
kind: DataImportCron
metadata:
  name: debian-daily
spec:
  schedule: "@daily"
  managedDataSource: debian-daily
  checksumURL: https://images.example.com/daily/SHA512SUMS
  template:
    spec:
      source:
        http:
          url: https://images.example.com/daily/debian.qcow2
      storage:
        storageClassName: decant
