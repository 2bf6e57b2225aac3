apiVersion: v1
kind: ServiceAccount
metadata:
  name: decant-controller
  namespace: decant
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: decant-controller
rules:
  # Status on requests; temporary claims.
  - apiGroups: [""]
    resources: [persistentvolumeclaims]
    verbs: [get, list, watch, create, patch, delete]
  # Handing a filled volume to its claim.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [get, list, watch, patch]
  # Workers, and finding who mounts a claim.
  - apiGroups: [""]
    resources: [pods]
    verbs: [get, list, watch, create, patch, delete]
  # A worker has no API token, so it reports progress in its log.
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
  # The key of a copy between two pods. Decant cannot read users' Secrets.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  # Its own events, and the warnings that explain a stuck pod or claim.
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch, create]
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csidrivers]
    verbs: [list, watch]
  # Noticing KubeVirt's own importer.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    resourceNames: [cdi-sa]
    verbs: [list, watch]
  # Who calls the status API, and what a caller or requester may do.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: decant-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: decant-controller
subjects:
  - kind: ServiceAccount
    name: decant-controller
    namespace: decant
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: decant-controller
  namespace: decant
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [decant-controller]
    verbs: [get, patch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: decant-controller
  namespace: decant
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: decant-controller
subjects:
  - kind: ServiceAccount
    name: decant-controller
    namespace: decant
