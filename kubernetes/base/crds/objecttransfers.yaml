# Generated from io.decant.api.ObjectTransfer by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "objecttransfers.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "ObjectTransfer"
    plural: "objecttransfers"
    shortNames:
    - "ot"
    - "ots"
    singular: "objecttransfer"
  scope: "Cluster"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    - jsonPath: ".status.phase"
      name: "Phase"
      type: "string"
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Gives a claim or DataVolume another namespace or name. Its volume\
          \ stays as it is."
        properties:
          spec:
            description: "What is asked for."
            properties:
              parentName:
                description: "Set on the transfer of a DataVolume's claim: the transfer\
                  \ that it serves."
                type: "string"
              source:
                description: "What to transfer."
                properties:
                  apiVersion:
                    description: "Not used."
                    type: "string"
                  kind:
                    description: "PersistentVolumeClaim or DataVolume."
                    type: "string"
                  name:
                    description: "Its name."
                    type: "string"
                  namespace:
                    description: "Its namespace."
                    type: "string"
                  requiredAnnotations:
                    additionalProperties:
                      type: "string"
                    description: "The transfer waits until the source has these annotations."
                    type: "object"
                required:
                - "kind"
                - "name"
                - "namespace"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              target:
                description: "Where to. What is left out stays as it is."
                properties:
                  name:
                    description: "The new name."
                    type: "string"
                  namespace:
                    description: "The new namespace."
                    type: "string"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
            required:
            - "source"
            - "target"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "ObjectTransfer spec is immutable"
              rule: "self == oldSelf"
          status:
            description: "What Decant reports."
            properties:
              conditions:
                description: "Complete, with what the transfer waits for."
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
                description: "Pending, Running, Complete or Error."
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
