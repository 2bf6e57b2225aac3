apiVersion: v1
kind: Namespace
metadata:
  name: decant
  labels:
    # An uninstall leaves it, with the keys that signed unfinished requests.
    decant.io/keep: "true"
    # For the node agent. The controller passes the restricted profile.
    pod-security.kubernetes.io/enforce: privileged
