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
