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
  # A worker's key and trusted certificates. Decant cannot read users' Secrets.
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
  # The dry run refuses a namespace that does not exist, and a policy binding goes with its namespace.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get]
  # Whether a worker needs a CPU limit, and whether a moved claim will fit its quota.
  - apiGroups: [""]
    resources: [limitranges, resourcequotas]
    verbs: [list]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses, csidrivers, csinodes]
    verbs: [list, watch]
  # Temporary snapshots, and freeing their storage in a class that retains it.
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshots]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotcontents]
    verbs: [list, watch, patch, delete]
  - apiGroups: [snapshot.storage.k8s.io]
    resources: [volumesnapshotclasses]
    verbs: [list, watch]
  # Noticing that snapshots or the registry of populators have been installed.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - volumesnapshots.snapshot.storage.k8s.io
      - volumesnapshotcontents.snapshot.storage.k8s.io
      - volumesnapshotclasses.snapshot.storage.k8s.io
      - volumepopulators.populator.storage.k8s.io
    verbs: [get, list, watch]
  - apiGroups: [populator.storage.k8s.io]
    resources: [volumepopulators]
    verbs: [list, watch, create]
  # The policy that keeps the definitions while DataVolumes exist. It goes with their definition.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingadmissionpolicies, validatingadmissionpolicybindings]
    verbs: [list, watch, create]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [datavolumes.cdi.kubevirt.io]
    verbs: [get]
  # OpenShift admits a pod with a fixed user only if its creator may use this constraint.
  - apiGroups: [security.openshift.io]
    resources: [securitycontextconstraints]
    resourceNames: [nonroot-v2]
    verbs: [use]
  # Requests, and their status.
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdis, cdiconfigs, datasources, datavolumes, storageprofiles, volumeclonesources, volumeimportsources, volumeuploadsources]
    verbs: [get, list, watch]
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdis, cdiconfigs, datasources, datavolumes/status, storageprofiles/status]
    verbs: [patch]
  # Confirming their grants, and showing what their claims have inherited.
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes, volumeimportsources]
    verbs: [patch]
  - apiGroups: [cdi.kubevirt.io]
    resources: [storageprofiles]
    verbs: [create]
  # Delete is what Kubernetes asks of whoever gives an object an owner.
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdiconfigs]
    verbs: [create, delete]
  # The CDI object that stands in until someone writes one.
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdis]
    verbs: [create]
  - apiGroups: [cdi.kubevirt.io]
    resources: [cdis]
    resourceNames: [cdi]
    verbs: [delete]
  # A DataImportCron's status, its imports and its DataSource.
  - apiGroups: [cdi.kubevirt.io]
    resources: [dataimportcrons]
    verbs: [get, list, watch, patch]
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes]
    verbs: [create, delete]
  - apiGroups: [cdi.kubevirt.io]
    resources: [datasources]
    verbs: [create]
  # A DataVolume's claim holds up its foreground deletion.
  - apiGroups: [cdi.kubevirt.io]
    resources: [datavolumes/finalizers]
    verbs: [update]
  # Moves and their status. A drain makes VolumeMoves, and a DataVolume's transfer one for its claim.
  - apiGroups: [decant.io]
    resources: [volumemoves]
    verbs: [get, list, watch, create]
  - apiGroups: [decant.io]
    resources: [nodedrains]
    verbs: [get, list, watch]
  - apiGroups: [decant.io]
    resources: [volumemoves/status, nodedrains/status]
    verbs: [patch]
  - apiGroups: [cdi.kubevirt.io]
    resources: [objecttransfers]
    verbs: [get, list, watch, create]
  - apiGroups: [cdi.kubevirt.io]
    resources: [objecttransfers/status]
    verbs: [patch]
  # A moved claim keeps its owner, and so may hold up a StatefulSet's foreground deletion.
  - apiGroups: [apps]
    resources: [statefulsets/finalizers]
    verbs: [update]
  # Publishing the webhook's certificate authority.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [decant]
    verbs: [list, watch, update]
  # The same for the API that issues upload tokens.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: [v1beta1.upload.cdi.kubevirt.io]
    verbs: [list, watch, update]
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
  # The signing key and certificate authority that the replicas share.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [decant-keys]
    verbs: [list, watch, update]
  # The room in each node's pools, for the scheduler.
  - apiGroups: [storage.k8s.io]
    resources: [csistoragecapacities]
    verbs: [list, watch, create, patch, delete]
  # The address at which the upload proxy is exposed.
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [services]
    resourceNames: [cdi-uploadproxy]
    verbs: [list, watch]
  # The certificates that trustedCAProxy names; which retained storage belongs to a temporary.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list, watch, create, delete]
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
