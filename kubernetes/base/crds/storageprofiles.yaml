# Generated from io.decant.api.StorageProfile by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "storageprofiles.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "StorageProfile"
    plural: "storageprofiles"
    singular: "storageprofile"
  scope: "Cluster"
  versions:
  - name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Defaults and the clone strategy for the storage class of the\
          \ same name."
        properties:
          spec:
            description: "What is asked for."
            properties:
              claimPropertySets:
                description: "Modes for claims that leave them out, best first."
                items:
                  properties:
                    accessModes:
                      description: "Access modes, as in a claim."
                      items:
                        type: "string"
                      type: "array"
                    volumeMode:
                      description: "Block or Filesystem."
                      enum:
                      - "Block"
                      - "Filesystem"
                      type: "string"
                  required:
                  - "accessModes"
                  - "volumeMode"
                  type: "object"
                  x-kubernetes-preserve-unknown-fields: true
                type: "array"
              cloneStrategy:
                description: "copy, snapshot or csi-clone."
                enum:
                - "copy"
                - "snapshot"
                - "csi-clone"
                type: "string"
              dataImportCronSourceFormat:
                description: "How scheduled imports are kept: pvc or snapshot."
                enum:
                - "pvc"
                - "snapshot"
                type: "string"
              snapshotClass:
                description: "The VolumeSnapshotClass to clone through."
                type: "string"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: "What Decant reports."
            properties:
              claimPropertySets:
                description: "The modes in force, best first."
                items:
                  properties:
                    accessModes:
                      description: "Access modes, as in a claim."
                      items:
                        type: "string"
                      type: "array"
                    volumeMode:
                      description: "Block or Filesystem."
                      enum:
                      - "Block"
                      - "Filesystem"
                      type: "string"
                  required:
                  - "accessModes"
                  - "volumeMode"
                  type: "object"
                  x-kubernetes-preserve-unknown-fields: true
                type: "array"
              cloneStrategy:
                description: "The clone strategy in force."
                type: "string"
              conditions:
                description: "Recognized says whether the modes are known or guessed."
                items:
                  properties:
                    lastHeartbeatTime:
                      description: "When anything in the condition last changed."
                      type: "string"
                    lastTransitionTime:
                      description: "When the status last changed."
                      type: "string"
                    message:
                      description: "The cause, for people."
                      type: "string"
                    reason:
                      description: "The cause, for programs."
                      type: "string"
                    status:
                      description: "True, False or Unknown."
                      type: "string"
                    type:
                      description: "The aspect."
                      type: "string"
                  type: "object"
                  x-kubernetes-preserve-unknown-fields: true
                type: "array"
              dataImportCronSourceFormat:
                description: "The format in force for scheduled imports."
                type: "string"
              provisioner:
                description: "Its provisioner."
                type: "string"
              snapshotClass:
                description: "The VolumeSnapshotClass in force."
                type: "string"
              storageClass:
                description: "The storage class."
                type: "string"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
