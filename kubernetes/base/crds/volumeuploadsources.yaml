# Generated from io.decant.api.VolumeUploadSource by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "volumeuploadsources.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "VolumeUploadSource"
    plural: "volumeuploadsources"
    singular: "volumeuploadsource"
  scope: "Namespaced"
  versions:
  - name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Fills the claims whose dataSourceRef names it from what a client\
          \ uploads."
        properties:
          spec:
            description: "What is asked for."
            properties:
              contentType:
                description: "kubevirt for a disk image, the default; archive for\
                  \ a tar to unpack."
                enum:
                - "kubevirt"
                - "archive"
                type: "string"
              preallocation:
                description: "Whether the disk is fully allocated."
                type: "boolean"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: "What Decant reports."
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
