# Generated from io.decant.api.VolumeImportSource by: mvn test -Dtest=CrdManifestsTest -Dcrds.write
---
apiVersion: "apiextensions.k8s.io/v1"
kind: "CustomResourceDefinition"
metadata:
  name: "volumeimportsources.cdi.kubevirt.io"
spec:
  group: "cdi.kubevirt.io"
  names:
    kind: "VolumeImportSource"
    plural: "volumeimportsources"
    singular: "volumeimportsource"
  scope: "Namespaced"
  versions:
  - name: "v1beta1"
    schema:
      openAPIV3Schema:
        description: "Fills the claims whose dataSourceRef names it from an image\
          \ or archive."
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
              source:
                description: "Where the image comes from."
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
                  vddk:
                    description: "A VMware disk. Not supported."
                    type: "object"
                    x-kubernetes-preserve-unknown-fields: true
                type: "object"
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-validations:
                - message: "set exactly one of http, s3, gcs, registry and blank"
                  rule: "[has(self.http), has(self.s3), has(self.gcs), has(self.registry),\
                    \ has(self.blank), has(self.imageio), has(self.vddk)].filter(set,\
                    \ set).size() == 1"
              targetClaim:
                description: "The only claim that this may fill."
                type: "string"
            required:
            - "source"
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
            x-kubernetes-validations:
            - message: "remove contentType archive: blank and registry sources give\
                \ a disk"
              rule: "!has(self.contentType) || self.contentType != 'archive' || !has(self.source)\
                \ || !(has(self.source.blank) || has(self.source.registry))"
          status:
            description: "What Decant reports."
            type: "object"
            x-kubernetes-preserve-unknown-fields: true
        required:
        - "spec"
        type: "object"
    served: true
    storage: true
