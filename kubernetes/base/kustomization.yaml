apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - availability.yaml
  - network-policy.yaml
  - crds
  - rbac.yaml
  - user-roles.yaml
  - viewer.yaml
  - webhook.yaml
  - policies.yaml
  - controller.yaml
  - upload.yaml
