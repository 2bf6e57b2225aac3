# Lets the service account vm-builder of namespace tenant clone any volume in this namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: tenant-may-clone
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "cdi.kubevirt.io:clone-sourcer"}
subjects:
  - {kind: ServiceAccount, namespace: tenant, name: vm-builder}
