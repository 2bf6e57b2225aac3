# Two nodes with agents, and the classes of the simulated driver, each named for its clone strategy.
apiVersion: v1
kind: Node
metadata: {name: lab, labels: {kubernetes.io/hostname: lab}}
---
apiVersion: v1
kind: Node
metadata: {name: other, labels: {kubernetes.io/hostname: other}}
spec: {unschedulable: true}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: lab.decant.io}
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshotClass
metadata: {name: lab, annotations: {snapshot.storage.kubernetes.io/is-default-class: 'true'}}
driver: lab.decant.io
deletionPolicy: Retain
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: csi-clone, annotations: {cdi.kubevirt.io/clone-strategy: csi-clone}}
provisioner: lab.decant.io
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: snapshot, annotations: {cdi.kubevirt.io/clone-strategy: snapshot}}
provisioner: lab.decant.io
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: copy, annotations: {cdi.kubevirt.io/clone-strategy: copy}}
provisioner: lab.decant.io
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local}
provisioner: decant.io/local
allowVolumeExpansion: true
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: local-csi}
provisioner: local.csi.decant.io
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: lab}
spec: {drivers: [{name: local.csi.decant.io, nodeID: lab}]}
