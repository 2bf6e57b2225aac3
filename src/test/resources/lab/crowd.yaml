# What the scale benchmark fills a cluster with. The words in capitals differ from object to object.
claim:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    namespace: TEAM
    name: data-NUMBER
    uid: CLAIM_UID
    creationTimestamp: "2026-01-01T00:00:00Z"
    labels: {lab.decant.io/crowd: "true", app.kubernetes.io/name: app-NUMBER}
    finalizers: [kubernetes.io/pvc-protection]
    managedFields:
      - {manager: kube-controller-manager, operation: Update, apiVersion: v1, fieldsType: FieldsV1,
         fieldsV1: {"f:metadata": {"f:annotations": {"f:pv.kubernetes.io/bind-completed": {}, "f:pv.kubernetes.io/bound-by-controller": {}}}, "f:spec": {"f:volumeName": {}}}}
      - {manager: kube-controller-manager, operation: Update, apiVersion: v1, fieldsType: FieldsV1, subresource: status,
         fieldsV1: {"f:status": {"f:accessModes": {}, "f:capacity": {"f:storage": {}}, "f:phase": {}}}}
    annotations:
      pv.kubernetes.io/bind-completed: "yes"
      pv.kubernetes.io/bound-by-controller: "yes"
      volume.beta.kubernetes.io/storage-provisioner: lab.decant.io
      volume.kubernetes.io/storage-provisioner: lab.decant.io
  spec:
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 10Gi}}
    storageClassName: copy
    volumeMode: Filesystem
    volumeName: pvc-CLAIM_UID
  status: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 10Gi}}
# Every fifth claim has these too.
imported:
  cdi.kubevirt.io/storage.import.endpoint: https://images.invalid/NUMBER.qcow2
  cdi.kubevirt.io/storage.import.importPodName: importer-data-NUMBER
  cdi.kubevirt.io/storage.condition.running: "false"
  cdi.kubevirt.io/storage.condition.running.message: The claim is filled.
  cdi.kubevirt.io/storage.condition.running.reason: Completed
  cdi.kubevirt.io/storage.pod.phase: Succeeded
  cdi.kubevirt.io/storage.pod.restarts: "0"
  cdi.kubevirt.io/storage.populator.progress: 100.0%
  decant.io/bytesDone: "1073741824"
  decant.io/bytesTotal: "1073741824"
  decant.io/message: The claim is filled.
  decant.io/reason: Completed
  decant.io/source: https://images.invalid/NUMBER.qcow2
  decant.io/state: Succeeded
  decant.io/timeline: Import=1767225600000,Succeeded=1767225609000
volume:
  apiVersion: v1
  kind: PersistentVolume
  metadata:
    name: pvc-CLAIM_UID
    uid: VOLUME_UID
    creationTimestamp: "2026-01-01T00:00:00Z"
    labels: {lab.decant.io/crowd: "true"}
    finalizers: [kubernetes.io/pv-protection]
    annotations: {pv.kubernetes.io/provisioned-by: lab.decant.io}
  spec:
    accessModes: [ReadWriteOnce]
    capacity: {storage: 10Gi}
    claimRef: {apiVersion: v1, kind: PersistentVolumeClaim, namespace: TEAM, name: data-NUMBER, uid: CLAIM_UID}
    csi: {driver: lab.decant.io, fsType: ext4, volumeHandle: VOLUME_UID, volumeAttributes: {pool: replicated, imageName: csi-vol-VOLUME_UID}}
    nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]}}
    persistentVolumeReclaimPolicy: Delete
    storageClassName: copy
    volumeMode: Filesystem
  status: {phase: Bound}
pod:
  apiVersion: v1
  kind: Pod
  metadata:
    namespace: TEAM
    name: app-NUMBER
    uid: POD_UID
    creationTimestamp: "2026-01-01T00:00:00Z"
    labels: {lab.decant.io/crowd: "true", app.kubernetes.io/name: app-NUMBER}
  spec:
    nodeName: lab
    serviceAccountName: default
    containers:
      - name: app
        image: images.invalid/app:NUMBER
        env: [{name: TENANT, value: TEAM}, {name: REPLICA, value: "NUMBER"}]
        resources: {requests: {cpu: 100m, memory: 128Mi}, limits: {memory: 256Mi}}
        readinessProbe: {httpGet: {path: /ready, port: 8080}}
        volumeMounts:
          - {name: data, mountPath: /data}
          - {name: token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
    volumes:
      - {name: data, persistentVolumeClaim: {claimName: data-NUMBER}}
      - {name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}
  status:
    phase: Running
    conditions: [{type: Ready, status: "True"}, {type: PodScheduled, status: "True"}]
    containerStatuses: [{name: app, ready: true, image: "images.invalid/app:NUMBER", state: {running: {}}}]
