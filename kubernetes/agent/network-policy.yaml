# Only the controller reaches the agent, and the agent reaches nothing.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: decant-agent
  namespace: decant
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: decant-agent
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: decant-controller
      ports:
        - port: commands
