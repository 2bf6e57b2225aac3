# The admission webhook fails closed, so a drain must leave one replica serving.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: decant-controller
  namespace: decant
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: decant-controller
---
# No DataVolume can be created without the controller, so it is evicted after every workload.
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: decant-controller
value: 1000000000
description: For Decant's controller.
