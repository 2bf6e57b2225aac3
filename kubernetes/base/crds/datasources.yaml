# Generated from io.decant.api.DataSource by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "datasources.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "DataSource"
    categories:
    - "all"
    plural: "datasources"
    shortNames:
    - "das"
    singular: "datasource"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].status"
      name: "Ready"
      type: "string"
    - jsonPath: ".status.source.*.name"
      name: "Source"
      type: "string"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "Reason"
      type: "string"
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "A stable name for a claim or snapshot, for a DataVolume's sourceRef."
        properties:
          spec:
            description: "What is asked for."
            properties:
              source:
                description: "What the name stands for."
                properties:
                  dataSource:
                    description: "A DataSource in this namespace that names a claim\
                      \ or snapshot."
                    properties:
                      name:
                        description: "The object's name."
                        minLength: 1
                        type: "string"
                      namespace:
                        description: "The object's namespace."
                        type: "string"
                    required:
                    - "name"
                    - "namespace"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  pvc:
                    description: "A claim."
                    properties:
                      name:
                        description: "The object's name."
                        minLength: 1
                        type: "string"
                      namespace:
                        description: "The object's namespace."
                        type: "string"
                    required:
                    - "name"
                    - "namespace"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  snapshot:
                    description: "A VolumeSnapshot."
                    properties:
                      name:
                        description: "The object's name."
                        minLength: 1
                        type: "string"
                      namespace:
                        description: "The object's namespace."
                        type: "string"
                    required:
                    - "name"
                    - "namespace"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "set only one of pvc, snapshot and dataSource"
                  rule: "[has(self.pvc), has(self.snapshot), has(self.dataSource)].filter(set,\
                    \ set).size() <= 1"
            required:
            - "source"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: "What Decant reports."
            properties:
              conditions:
                description: "Ready says whether it can be cloned now."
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
              source:
                description: "The claim or snapshot that the name resolves to."
                properties:
                  dataSource:
                    description: "A DataSource in this namespace that names a claim\
                      \ or snapshot."
                    properties:
                      name:
                        description: "The object's name."
                        minLength: 1
                        type: "string"
                      namespace:
                        description: "The object's namespace."
                        type: "string"
                    required:
                    - "name"
                    - "namespace"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  pvc:
                    description: "A claim."
                    properties:
                      name:
                        description: "The object's name."
                        minLength: 1
                        type: "string"
                      namespace:
                        description: "The object's namespace."
                        type: "string"
                    required:
                    - "name"
                    - "namespace"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  snapshot:
                    description: "A VolumeSnapshot."
                    properties:
                      name:
                        description: "The object's name."
                        minLength: 1
                        type: "string"
                      namespace:
                        description: "The object's namespace."
                        type: "string"
                    required:
                    - "name"
                    - "namespace"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "set only one of pvc, snapshot and dataSource"
                  rule: "[has(self.pvc), has(self.snapshot), has(self.dataSource)].filter(set,\
                    \ set).size() <= 1"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
