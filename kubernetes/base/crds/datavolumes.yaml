# Generated from io.decant.api.DataVolume by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "datavolumes.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "DataVolume"
    categories:
    - "all"
    plural: "datavolumes"
    shortNames:
    - "dv"
    - "dvs"
    singular: "datavolume"
  scope: "Namespaced"
  versions:
  - additionalPrinterColumns:
    - jsonPath: ".status.phase"
      name: "Phase"
      type: "string"
    - jsonPath: ".status.progress"
      name: "Progress"
      type: "string"
    - jsonPath: ".status.restartCount"
      name: "Restarts"
      type: "integer"
    - jsonPath: ".metadata.creationTimestamp"
      name: "Age"
      type: "date"
    - jsonPath: ".status.conditions[?(@.type==\"Ready\")].reason"
      name: "Reason"
      type: "string"
    name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Makes a claim of the same name and fills it."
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
              priorityClassName:
                description: "The priority class of worker pods."
                type: "string"
              pvc:
                description: "The claim's spec, used as written."
                properties:
                  accessModes:
                    description: "Access modes, as in a claim."
                    items:
                      type: "string"
                    maxItems: 4
                    type: "array"
                    x-kubernetes-validations:
                    - message: "use ReadWriteOnce, ReadOnlyMany, ReadWriteMany or\
                        \ ReadWriteOncePod"
                      rule: "self.all(mode, mode in ['ReadWriteOnce', 'ReadOnlyMany',\
                        \ 'ReadWriteMany', 'ReadWriteOncePod'])"
                  dataSource:
                    description: "A claim or snapshot that the provisioner fills the\
                      \ volume from."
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
                        description: "The object's namespace, where the field allows\
                          \ another."
                        type: "string"
                    required:
                    - "kind"
                    - "name"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  dataSourceRef:
                    description: "An external populator that fills the volume."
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
                        description: "The object's namespace, where the field allows\
                          \ another."
                        type: "string"
                    required:
                    - "kind"
                    - "name"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  resources:
                    description: "The size, as requests.storage."
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "Limits, as in a claim."
                        maxProperties: 8
                        type: "object"
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "storage is the size, at least 1Mi."
                        maxProperties: 8
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - message: "set requests.storage to a size of at least 1Mi"
                      rule: "!has(self.requests) || !('storage' in self.requests)\
                        \ || (!string(self.requests['storage']).matches('[eE][-+]?[0-9]{3}|.{40}')\
                        \ && isQuantity(string(self.requests['storage'])) && !quantity(string(self.requests['storage'])).isLessThan(quantity('1Mi')))"
                  selector:
                    description: "A label selector for an existing volume, as in a\
                      \ claim."
                    properties:
                      matchExpressions:
                        description: "As in Kubernetes."
                        items:
                          type: "object"
                          x-kubernetes-preserve-unknown-fields: true
                        type: "array"
                      matchLabels:
                        additionalProperties:
                          type: "string"
                        description: "As in Kubernetes."
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  storageClassName:
                    description: "The storage class; the default one if left out."
                    type: "string"
                  volumeAttributesClassName:
                    description: "The volume attributes class."
                    type: "string"
                  volumeMode:
                    description: "Block or Filesystem."
                    enum:
                    - "Block"
                    - "Filesystem"
                    type: "string"
                  volumeName:
                    description: "An existing volume to bind to."
                    type: "string"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              serviceAccountName:
                description: "The service account of worker pods. They never get its\
                  \ token."
                type: "string"
              source:
                description: "What fills the claim."
                properties:
                  blank:
                    description: "An empty disk."
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  gcs:
                    description: "An object in Google Cloud Storage."
                    properties:
                      secretRef:
                        description: "A Secret with a service account key as credentials.json."
                        type: "string"
                      url:
                        description: "gs://bucket/key, or an http(s) URL."
                        type: "string"
                    required:
                    - "url"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  http:
                    description: "A file on a web server."
                    properties:
                      certConfigMap:
                        description: "A ConfigMap of further certificates to trust."
                        type: "string"
                      checksum:
                        description: "md5, sha1, sha256 or sha512, a colon, and the\
                          \ digest of the file as served."
                        type: "string"
                      extraHeaders:
                        description: "Request headers, each written Name: value."
                        items:
                          type: "string"
                        type: "array"
                      insecureSkipVerify:
                        description: "Whether to accept any server certificate."
                        type: "boolean"
                      secretExtraHeaders:
                        description: "Secrets in which each value is one request header."
                        items:
                          type: "string"
                        type: "array"
                      secretRef:
                        description: "A Secret with accessKeyId and secretKey, for\
                          \ basic authentication."
                        type: "string"
                      url:
                        description: "An http or https URL."
                        maxLength: 16384
                        type: "string"
                        x-kubernetes-validations:
                        - message: "start the url with http:// or https:// and a host"
                          rule: "self.matches('^\\\\s*(?i:https?)://[^/\\\\s]')"
                    required:
                    - "url"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  imageio:
                    description: "An oVirt disk. Not supported."
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  pvc:
                    description: "A claim to clone."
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
                  registry:
                    description: "A container disk in a registry."
                    properties:
                      certConfigMap:
                        description: "A ConfigMap of further certificates to trust."
                        type: "string"
                      imageStream:
                        description: "An OpenShift image stream. Not supported."
                        type: "string"
                      platform:
                        description: "Which image of a multi-architecture index."
                        properties:
                          architecture:
                            description: "Such as amd64 or arm64; the node's own by\
                              \ default."
                            type: "string"
                        type: "object"
                        x-kubernetes-preserve-unknown-fields: true
                      pullMethod:
                        description: "pod, the default, or node to pull through the\
                          \ node's container runtime."
                        enum:
                        - "pod"
                        - "node"
                        type: "string"
                      secretRef:
                        description: "A dockerconfigjson Secret, or one with accessKeyId\
                          \ and secretKey."
                        type: "string"
                      url:
                        description: "docker://host/name:tag, or the same with a digest."
                        type: "string"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  s3:
                    description: "An object in S3 or a compatible store."
                    properties:
                      certConfigMap:
                        description: "A ConfigMap of further certificates to trust."
                        type: "string"
                      secretRef:
                        description: "A Secret with accessKeyId, secretKey and optionally\
                          \ sessionToken."
                        type: "string"
                      url:
                        description: "http(s)://host/bucket/key."
                        type: "string"
                    required:
                    - "url"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  snapshot:
                    description: "A VolumeSnapshot to clone."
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
                  upload:
                    description: "An image that a client uploads."
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  vddk:
                    description: "A VMware disk. Not supported."
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "set exactly one of http, s3, gcs, registry, pvc, snapshot,\
                    \ upload and blank"
                  rule: "[has(self.http), has(self.s3), has(self.gcs), has(self.registry),\
                    \ has(self.blank), has(self.imageio), has(self.vddk), has(self.pvc),\
                    \ has(self.snapshot), has(self.upload)].filter(set, set).size()\
                    \ == 1"
              sourceRef:
                description: "A DataSource that names what fills the claim."
                properties:
                  kind:
                    description: "Always DataSource."
                    enum:
                    - "DataSource"
                    type: "string"
                  name:
                    description: "The DataSource's name."
                    type: "string"
                  namespace:
                    description: "The DataSource's namespace; this one by default."
                    type: "string"
                required:
                - "kind"
                - "name"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
              storage:
                description: "The claim's spec, completed from the StorageProfile.\
                  \ Its size is that of the disk."
                properties:
                  accessModes:
                    description: "Access modes, as in a claim."
                    items:
                      type: "string"
                    maxItems: 4
                    type: "array"
                    x-kubernetes-validations:
                    - message: "use ReadWriteOnce, ReadOnlyMany, ReadWriteMany or\
                        \ ReadWriteOncePod"
                      rule: "self.all(mode, mode in ['ReadWriteOnce', 'ReadOnlyMany',\
                        \ 'ReadWriteMany', 'ReadWriteOncePod'])"
                  dataSource:
                    description: "A claim or snapshot that the provisioner fills the\
                      \ volume from."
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
                        description: "The object's namespace, where the field allows\
                          \ another."
                        type: "string"
                    required:
                    - "kind"
                    - "name"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  dataSourceRef:
                    description: "An external populator that fills the volume."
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
                        description: "The object's namespace, where the field allows\
                          \ another."
                        type: "string"
                    required:
                    - "kind"
                    - "name"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  resources:
                    description: "The size, as requests.storage."
                    properties:
                      limits:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "Limits, as in a claim."
                        maxProperties: 8
                        type: "object"
                      requests:
                        additionalProperties:
                          anyOf:
                          - type: "integer"
                          - type: "string"
                          x-kubernetes-int-or-string: true
                        description: "storage is the size, at least 1Mi."
                        maxProperties: 8
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                    x-kubernetes-validations:
                    - message: "set requests.storage to a size of at least 1Mi"
                      rule: "!has(self.requests) || !('storage' in self.requests)\
                        \ || (!string(self.requests['storage']).matches('[eE][-+]?[0-9]{3}|.{40}')\
                        \ && isQuantity(string(self.requests['storage'])) && !quantity(string(self.requests['storage'])).isLessThan(quantity('1Mi')))"
                  selector:
                    description: "A label selector for an existing volume, as in a\
                      \ claim."
                    properties:
                      matchExpressions:
                        description: "As in Kubernetes."
                        items:
                          type: "object"
                          x-kubernetes-preserve-unknown-fields: true
                        type: "array"
                      matchLabels:
                        additionalProperties:
                          type: "string"
                        description: "As in Kubernetes."
                        type: "object"
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                  storageClassName:
                    description: "The storage class; the default one if left out."
                    type: "string"
                  volumeAttributesClassName:
                    description: "The volume attributes class."
                    type: "string"
                  volumeMode:
                    description: "Block or Filesystem."
                    enum:
                    - "Block"
                    - "Filesystem"
                    type: "string"
                  volumeName:
                    description: "An existing volume to bind to."
                    type: "string"
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "the spec cannot be changed: delete the DataVolume and create\
                \ it again"
              rule: "self == oldSelf"
            - message: "set either storage or pvc"
              rule: "has(self.pvc) != has(self.storage)"
            - message: "set exactly one of source, sourceRef, and a dataSource or\
                \ dataSourceRef in the claim"
              rule: "[has(self.source), has(self.sourceRef), (has(self.pvc) && (has(self.pvc.dataSource)\
                \ || has(self.pvc.dataSourceRef))) || (has(self.storage) && (has(self.storage.dataSource)\
                \ || has(self.storage.dataSourceRef)))].filter(set, set).size() ==\
                \ 1"
            - message: "remove contentType archive: blank and registry sources give\
                \ a disk"
              rule: "!has(self.contentType) || self.contentType != 'archive' || !has(self.source)\
                \ || !(has(self.source.blank) || has(self.source.registry))"
            - message: "give pvc exactly one access mode, or use storage, which has\
                \ defaults"
              rule: "!has(self.pvc) || (has(self.pvc.accessModes) && self.pvc.accessModes.size()\
                \ == 1)"
            - message: "set pvc.resources.requests.storage, or use storage, which\
                \ can find the size"
              rule: "!has(self.pvc) || (has(self.pvc.resources) && has(self.pvc.resources.requests)\
                \ && 'storage' in self.pvc.resources.requests)"
            - message: "set storage.resources.requests.storage: this source has no\
                \ size of its own"
              rule: "!has(self.storage) || (has(self.storage.resources) && has(self.storage.resources.requests)\
                \ && 'storage' in self.storage.resources.requests) || has(self.sourceRef)\
                \ || (has(self.source) && !has(self.source.blank) && !has(self.source.upload))"
          status:
            description: "What Decant reports."
            properties:
              claimName:
                description: "The claim's name."
                type: "string"
              conditions:
                description: "Bound, Ready and Running."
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
                description: "The step that the DataVolume is at."
                type: "string"
              progress:
                description: "A percentage, or N/A."
                type: "string"
              restartCount:
                description: "How many times a worker was started again."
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
