# Generated from io.decant.api.Cdi by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cdis.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "CDI"
    plural: "cdis"
    shortNames:
    - "cdi"
    - "cdis"
    singular: "cdi"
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
        description: "Cluster-wide choices for importing and cloning. Decant makes\
          \ one if there is none."
        properties:
          spec:
            description: "What is asked for."
            properties:
              cloneStrategyOverride:
                description: "The clone strategy to prefer in every storage class:\
                  \ copy, snapshot or csi-clone."
                enum:
                - "copy"
                - "snapshot"
                - "csi-clone"
                type: "string"
              config:
                description: "Copied to the spec of CDIConfig config."
                properties:
                  featureGates:
                    description: "Decant reads HonorWaitForFirstConsumer and DataVolumeClaimAdoption."
                    items:
                      type: "string"
                    type: "array"
                  filesystemOverhead:
                    description: "The share of a Filesystem volume that a disk cannot\
                      \ use."
                    properties:
                      global:
                        description: "A fraction from 0 to 1, such as 0.06."
                        pattern: "^(0([.][0-9]{1,3})?|1)$"
                        type: "string"
                      storageClass:
                        additionalProperties:
                          pattern: "^\\s*(0([.][0-9]{1,3})?|1)\\s*$"
                          type: "string"
                        description: "The same by storage class, in place of global."
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  imagePullSecrets:
                    description: "Pull secrets for the worker image, by their name\
                      \ in each worker's namespace."
                    items:
                      properties:
                        name:
                          description: "The Secret's name."
                          type: "string"
                      type: "object"
                      x-kubernetes-preserve-unknown-fields: true
                    type: "array"
                  importProxy:
                    description: "The proxy that imports use."
                    properties:
                      HTTPProxy:
                        description: "The proxy's URL for http sources."
                        type: "string"
                      HTTPSProxy:
                        description: "The proxy's URL for https sources."
                        type: "string"
                      noProxy:
                        description: "Comma-separated hosts, domains and networks\
                          \ that bypass the proxy."
                        type: "string"
                      trustedCAProxy:
                        description: "A ConfigMap in Decant's namespace whose certificates\
                          \ every import trusts."
                        type: "string"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  insecureRegistries:
                    description: "Registries, as host or host:port, that are reached\
                      \ without verified TLS."
                    items:
                      type: "string"
                    type: "array"
                  logVerbosity:
                    description: "How much workers log, from 1 to 3."
                    format: "int64"
                    type: "integer"
                  podResourceRequirements:
                    description: "Requests and limits of worker pods."
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "The most that a worker may use."
                        type: "object"
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "What is reserved for a worker."
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  preallocation:
                    description: "Whether disks are fully allocated unless their request\
                      \ says otherwise."
                    type: "boolean"
                  uploadProxyURLOverride:
                    description: "The address at which clients reach the upload proxy."
                    type: "string"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              imagePullPolicy:
                description: "The pull policy of worker pods: Always, IfNotPresent\
                  \ or Never."
                enum:
                - "Always"
                - "IfNotPresent"
                - "Never"
                - ""
                type: "string"
              workload:
                description: "Where worker pods may run."
                properties:
                  affinity:
                    description: "Affinity rules, as in a pod."
                    properties:
                      nodeAffinity:
                        description: "As in Kubernetes."
                        type: "object"
                        x-kubernetes-preserve-unknown-fields: true
                      podAffinity:
                        description: "As in Kubernetes."
                        type: "object"
                        x-kubernetes-preserve-unknown-fields: true
                      podAntiAffinity:
                        description: "As in Kubernetes."
                        type: "object"
                        x-kubernetes-preserve-unknown-fields: true
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  nodeSelector:
                    additionalProperties:
                      type: "string"
                    description: "Labels that a node must have."
                    type: "object"
                  tolerations:
                    description: "Tolerations, as in a pod."
                    items:
                      properties:
                        effect:
                          description: "As in Kubernetes."
                          type: "string"
                        key:
                          description: "As in Kubernetes."
                          type: "string"
                        operator:
                          description: "As in Kubernetes."
                          type: "string"
                        tolerationSeconds:
                          description: "As in Kubernetes."
                          format: "int64"
                          type: "integer"
                        value:
                          description: "As in Kubernetes."
                          type: "string"
                      type: "object"
                      x-kubernetes-preserve-unknown-fields: true
                    type: "array"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: "What Decant reports."
            properties:
              conditions:
                description: "Available, Progressing and Degraded."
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
              observedVersion:
                description: "Decant's version."
                type: "string"
              operatorVersion:
                description: "Decant's version."
                type: "string"
              phase:
                description: "Deployed for the object in force; Error for any other."
                type: "string"
              targetVersion:
                description: "Decant's version."
                type: "string"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        type: "object"
    served: true
    storage: true
  - additionalPrinterColumns:
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    - jsonPath: ".status.phase"
      name: "Phase"
      type: "string"
    name: "v1alpha1"
    schema:
      openAPIV3Schema:
        description: "Cluster-wide choices for importing and cloning. Decant makes\
          \ one if there is none."
        properties:
          spec:
            description: "What is asked for."
            properties:
              cloneStrategyOverride:
                description: "The clone strategy to prefer in every storage class:\
                  \ copy, snapshot or csi-clone."
                enum:
                - "copy"
                - "snapshot"
                - "csi-clone"
                type: "string"
              config:
                description: "Copied to the spec of CDIConfig config."
                properties:
                  featureGates:
                    description: "Decant reads HonorWaitForFirstConsumer and DataVolumeClaimAdoption."
                    items:
                      type: "string"
                    type: "array"
                  filesystemOverhead:
                    description: "The share of a Filesystem volume that a disk cannot\
                      \ use."
                    properties:
                      global:
                        description: "A fraction from 0 to 1, such as 0.06."
                        pattern: "^(0([.][0-9]{1,3})?|1)$"
                        type: "string"
                      storageClass:
                        additionalProperties:
                          pattern: "^\\s*(0([.][0-9]{1,3})?|1)\\s*$"
                          type: "string"
                        description: "The same by storage class, in place of global."
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  imagePullSecrets:
                    description: "Pull secrets for the worker image, by their name\
                      \ in each worker's namespace."
                    items:
                      properties:
                        name:
                          description: "The Secret's name."
                          type: "string"
                      type: "object"
                      x-kubernetes-preserve-unknown-fields: true
                    type: "array"
                  importProxy:
                    description: "The proxy that imports use."
                    properties:
                      HTTPProxy:
                        description: "The proxy's URL for http sources."
                        type: "string"
                      HTTPSProxy:
                        description: "The proxy's URL for https sources."
                        type: "string"
                      noProxy:
                        description: "Comma-separated hosts, domains and networks\
                          \ that bypass the proxy."
                        type: "string"
                      trustedCAProxy:
                        description: "A ConfigMap in Decant's namespace whose certificates\
                          \ every import trusts."
                        type: "string"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  insecureRegistries:
                    description: "Registries, as host or host:port, that are reached\
                      \ without verified TLS."
                    items:
                      type: "string"
                    type: "array"
                  logVerbosity:
                    description: "How much workers log, from 1 to 3."
                    format: "int64"
                    type: "integer"
                  podResourceRequirements:
                    description: "Requests and limits of worker pods."
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "The most that a worker may use."
                        type: "object"
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "What is reserved for a worker."
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  preallocation:
                    description: "Whether disks are fully allocated unless their request\
                      \ says otherwise."
                    type: "boolean"
                  uploadProxyURLOverride:
                    description: "The address at which clients reach the upload proxy."
                    type: "string"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              imagePullPolicy:
                description: "The pull policy of worker pods: Always, IfNotPresent\
                  \ or Never."
                enum:
                - "Always"
                - "IfNotPresent"
                - "Never"
                - ""
                type: "string"
              workload:
                description: "Where worker pods may run."
                properties:
                  affinity:
                    description: "Affinity rules, as in a pod."
                    properties:
                      nodeAffinity:
                        description: "As in Kubernetes."
                        type: "object"
                        x-kubernetes-preserve-unknown-fields: true
                      podAffinity:
                        description: "As in Kubernetes."
                        type: "object"
                        x-kubernetes-preserve-unknown-fields: true
                      podAntiAffinity:
                        description: "As in Kubernetes."
                        type: "object"
                        x-kubernetes-preserve-unknown-fields: true
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  nodeSelector:
                    additionalProperties:
                      type: "string"
                    description: "Labels that a node must have."
                    type: "object"
                  tolerations:
                    description: "Tolerations, as in a pod."
                    items:
                      properties:
                        effect:
                          description: "As in Kubernetes."
                          type: "string"
                        key:
                          description: "As in Kubernetes."
                          type: "string"
                        operator:
                          description: "As in Kubernetes."
                          type: "string"
                        tolerationSeconds:
                          description: "As in Kubernetes."
                          format: "int64"
                          type: "integer"
                        value:
                          description: "As in Kubernetes."
                          type: "string"
                      type: "object"
                      x-kubernetes-preserve-unknown-fields: true
                    type: "array"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
          status:
            description: "What Decant reports."
            properties:
              conditions:
                description: "Available, Progressing and Degraded."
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
              observedVersion:
                description: "Decant's version."
                type: "string"
              operatorVersion:
                description: "Decant's version."
                type: "string"
              phase:
                description: "Deployed for the object in force; Error for any other."
                type: "string"
              targetVersion:
                description: "Decant's version."
                type: "string"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        type: "object"
    served: true
    storage: false
