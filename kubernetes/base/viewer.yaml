# An account for the status page, which shows a caller the claims and nodes that they may list.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: decant-viewer
  namespace: decant
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: decant-viewer
rules:
  - apiGroups: [""]
    resources: [persistentvolumeclaims, nodes]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: decant-viewer
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: decant-viewer
subjects:
  - kind: ServiceAccount
    name: decant-viewer
    namespace: decant
