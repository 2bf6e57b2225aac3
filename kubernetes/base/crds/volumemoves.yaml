# Generated from io.decant.api.VolumeMove by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "volumemoves.decant.io"
spec:
  group: "decant.io"
  names:
    kind: "VolumeMove"
    plural: "volumemoves"
    shortNames:
    - "move"
    singular: "volumemove"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".spec.claimName"
      name: "Claim"
      type: "string"
    - jsonPath: ".status.phase"
      name: "Phase"
      type: "string"
    - jsonPath: ".status.progress"
      name: "Progress"
      type: "string"
    - jsonPath: ".status.conditions[0].reason"
      name: "Reason"
      type: "string"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Moves a claim's data to another node or storage class, under\
          \ the same name. Deleting it cancels the move."
        properties:
          spec:
            description: "What is asked for."
            properties:
              claimName:
                description: "The claim to move, in this namespace."
                maxLength: 253
                type: "string"
              nodeName:
                description: "The node to move to. By default a local volume stays\
                  \ on its node."
                maxLength: 253
                type: "string"
              storageClassName:
                description: "The storage class to move to. By default the claim keeps\
                  \ its class."
                maxLength: 253
                type: "string"
            required:
            - "claimName"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "the spec cannot be changed: delete the VolumeMove, which cancels\
                \ it, and create another"
              rule: "self == oldSelf"
            - message: "set nodeName, storageClassName or both"
              rule: "has(self.nodeName) || has(self.storageClassName)"
          status:
            description: "What Decant reports."
            properties:
              conditions:
                description: "Complete, with what the move waits for."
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
                description: "Pending, CopyingAhead, WaitingForPod, Copying, Rebinding,\
                  \ Succeeded or Failed."
                type: "string"
              progress:
                description: "The percentage of the current copy, or N/A."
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
