apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: decant
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: decant-controller
  podMetricsEndpoints:
    - port: http
      interval: 30s
