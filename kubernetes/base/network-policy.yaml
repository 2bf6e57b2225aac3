# No source is named, and egress is free, because no selector can match the API server.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: decant-controller
  namespace: decant
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: decant-controller
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
        - port: https
        - port: upload
        - port: webhook
