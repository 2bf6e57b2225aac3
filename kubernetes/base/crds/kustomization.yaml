apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
# An uninstall leaves these: deleting one would delete every DataVolume, and each of those its claim.
labels:
  - pairs: {decant.io/keep: "true"}
commonAnnotations:
  kustomize.toolkit.fluxcd.io/prune: disabled
  argocd.argoproj.io/sync-options: Prune=false,Delete=false
resources:
  - cdiconfigs.yaml
  - cdis.yaml
  - dataimportcrons.yaml
  - datasources.yaml
  - datavolumes.yaml
  - nodedrains.yaml
  - objecttransfers.yaml
  - storageprofiles.yaml
  - volumeclonesources.yaml
  - volumeimportsources.yaml
  - volumemoves.yaml
  - volumeuploadsources.yaml
