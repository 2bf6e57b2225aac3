apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - cdiconfigs.yaml
  - cdis.yaml
  - datasources.yaml
  - datavolumes.yaml
  - storageprofiles.yaml
  - volumeclonesources.yaml
  - volumeimportsources.yaml
