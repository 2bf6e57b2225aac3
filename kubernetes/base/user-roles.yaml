# Upstream's roles for users, under the same names, so that existing bindings keep working.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cdi.kubevirt.io:admin
  labels:
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes, dataimportcrons, datasources, volumeclonesources, volumeimportsources, volumeuploadsources]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes/source]
    verbs: [create]
  - apiGroups: [decant.io]
    resources: [volumemoves]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [upload.cdi.kubevirt.io]
    resources: [uploadtokenrequests]
    verbs: [get, create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cdi.kubevirt.io:edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes, dataimportcrons, datasources, volumeclonesources, volumeimportsources, volumeuploadsources]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes/source]
    verbs: [create]
  - apiGroups: [decant.io]
    resources: [volumemoves]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [upload.cdi.kubevirt.io]
    resources: [uploadtokenrequests]
    verbs: [get, create]
---
# Viewing does not include cloning: a clone reads the volume's data.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cdi.kubevirt.io:view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes, dataimportcrons, datasources, volumeclonesources, volumeimportsources, volumeuploadsources, objecttransfers]
    verbs: [get, list, watch]
  - apiGroups: [decant.io]
    resources: [volumemoves]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cdi.kubevirt.io:clone-sourcer
rules:
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes/source]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: cdi.kubevirt.io:config-reader
rules:
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdiconfigs, storageprofiles]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: cdi.kubevirt.io:config-reader
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: cdi.kubevirt.io:config-reader
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
