apiVersion: v1
kind: Namespace
metadata:
  name: decant
  labels:
    # For the node agent. The controller passes the restricted profile.
    pod-security.kubernetes.io/enforce: privileged
