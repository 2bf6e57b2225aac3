# Generated from io.decant.api.NodeDrain by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "nodedrains.decant.io"
spec:
  group: "decant.io"
  names:
    kind: "NodeDrain"
    plural: "nodedrains"
    singular: "nodedrain"
  scope: "Cluster"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.nodeName"
      name: "Node"
      type: "string"
    - jsonPath: ".status.phase"
      name: "Phase"
      type: "string"
    - jsonPath: ".status.remainingCount"
      name: "Remaining"
      type: "integer"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Moves every local volume off a node. Deleting it cancels the\
          \ moves that are under way."
        properties:
          spec:
            description: "What is asked for."
            properties:
              nodeName:
                description: "The node to empty."
                maxLength: 253
                type: "string"
            required:
            - "nodeName"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "the spec cannot be changed: delete the NodeDrain and create\
                \ another"
              rule: "self == oldSelf"
          status:
            description: "What Decant reports."
            properties:
              conditions:
                description: "Complete."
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
              phase:
                description: "Running, or Succeeded once nothing is left."
                type: "string"
              remaining:
                description: "The first 1,000 of them, each with its cause."
                items:
                  properties:
                    message:
                      description: "The same, for people."
                      type: "string"
                    name:
                      description: "The claim or VolumeSnapshot, as namespace/name."
                      type: "string"
                    reason:
                      description: "Why it is still there, for programs."
                      type: "string"
                    volume:
                      description: "Its PersistentVolume or VolumeSnapshotContent."
                      type: "string"
                  type: "object"
                  x-kubernetes-preserve-unknown-fields: true
                type: "array"
              remainingCount:
                description: "How many volumes and snapshots are still on the node."
                format: "int64"
                type: "integer"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
    subresources:
      status: {}
