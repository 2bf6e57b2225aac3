# Local volumes and their CSI driver. Imports and clones work without it, on any other storage.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - rbac.yaml
  - quota.yaml
  - agent.yaml
  - csi-driver.yaml
  - network-policy.yaml
  - storage-classes.yaml
