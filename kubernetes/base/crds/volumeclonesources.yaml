# Generated from io.decant.api.VolumeCloneSource by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "volumeclonesources.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "VolumeCloneSource"
    plural: "volumeclonesources"
    singular: "volumeclonesource"
  scope: "Namespaced"
  versions:
  - name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Fills the claims whose dataSourceRef names it with a clone."
        properties:
          spec:
            description: "What is asked for."
            properties:
              preallocation:
                description: "Whether a copy is fully allocated."
                type: "boolean"
              priorityClassName:
                description: "The priority class of worker pods."
                type: "string"
              source:
                description: "A PersistentVolumeClaim or VolumeSnapshot in this namespace."
                properties:
                  apiGroup:
                    description: "The object's API group; empty for a claim."
                    type: "string"
                  kind:
                    description: "The object's kind."
                    type: "string"
                  name:
                    description: "The object's name."
                    type: "string"
                  namespace:
                    description: "The object's namespace, where the field allows another."
                    type: "string"
                required:
                - "kind"
                - "name"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "set kind to PersistentVolumeClaim or VolumeSnapshot"
                  rule: "self.kind in ['PersistentVolumeClaim', 'VolumeSnapshot']"
            required:
            - "source"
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
