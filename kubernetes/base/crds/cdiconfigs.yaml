# Generated from io.decant.api.CdiConfig by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "cdiconfigs.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "CDIConfig"
    plural: "cdiconfigs"
    singular: "cdiconfig"
  scope: "Cluster"
  versions:
  - name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "The settings in force. There is one, named config."
        properties:
          spec:
            description: "What is asked for."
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
                description: "Pull secrets for the worker image, by their name in\
                  \ each worker's namespace."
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
                    description: "Comma-separated hosts, domains and networks that\
                      \ bypass the proxy."
                    type: "string"
                  trustedCAProxy:
                    description: "A ConfigMap in Decant's namespace whose certificates\
                      \ every import trusts."
                    type: "string"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              insecureRegistries:
                description: "Registries, as host or host:port, that are reached without\
                  \ verified TLS."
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
          status:
            description: "What Decant reports."
            properties:
              defaultPodResourceRequirements:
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
              filesystemOverhead:
                description: "The overhead in force, for every storage class."
                properties:
                  global:
                    description: "A fraction from 0 to 1, such as 0.06."
                    pattern: "^(0([.][0-9]{1,3})?|1)$"
                    type: "string"
                  storageClass:
                    additionalProperties:
                      type: "string"
                    description: "The same by storage class, in place of global."
                    type: "object"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              imagePullSecrets:
                description: "Pull secrets for the worker image."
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
                    description: "Comma-separated hosts, domains and networks that\
                      \ bypass the proxy."
                    type: "string"
                  trustedCAProxy:
                    description: "A ConfigMap in Decant's namespace whose certificates\
                      \ every import trusts."
                    type: "string"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              preallocation:
                description: "Whether disks are fully allocated by default."
                type: "boolean"
              uploadProxyCA:
                description: "The authorities that sign the upload proxy's certificate,\
                  \ as PEM text."
                type: "string"
              uploadProxyURL:
                description: "The address at which clients reach the upload proxy."
                type: "string"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        type: "object"
    served: true
    storage: true
