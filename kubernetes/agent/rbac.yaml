# The agent has no token: it only obeys commands that the controller signs.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: decant-agent
  namespace: decant
automountServiceAccountToken: false
---
# What the controller needs, beyond its own role, in order to provision.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: decant-provisioner
rules:
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [create, delete]
  # The Failed phase of the annotation protocol; the capacity of an expanded claim.
  - apiGroups: [""]
    resources: [persistentvolumes/status, persistentvolumeclaims/status]
    verbs: [patch]
  # The snapshots of its CSI driver, and a class for them.
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [get]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents/status]
    verbs: [patch]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: decant-provisioner
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: decant-provisioner
subjects:
  - kind: ServiceAccount
    name: decant-controller
    namespace: decant
---
# OpenShift admits a privileged pod only if its account may use this constraint.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: decant-agent
  namespace: decant
rules:
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [privileged]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: decant-agent
  namespace: decant
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: decant-agent
subjects:
  - kind: ServiceAccount
    name: decant-agent
    namespace: decant
