apiVersion: v1
kind: Namespace
metadata:
  name: decant
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
  labels:
    # An uninstall leaves it, with the keys that signed unfinished requests.
    decant.io/keep: "true"
    # For the node agent. The controller passes the restricted profile.
    pod-security.kubernetes.io/enforce: privileged
