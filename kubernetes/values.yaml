# The one image of the controller, the workers and the agent. Empty for localhost/decant:VERSION.
image: ""
# The image's architecture, such as amd64, which all pods then select. Empty for an image of several.
architecture: ""
imagePullPolicy: IfNotPresent
# Names of Secrets in Decant's namespace. Workers use those of the CDI resource.
imagePullSecrets: []

# The keys of docs/reference/configuration.md, such as decant.reconcile.threads. A change restarts the controller.
settings: {}

# Empty resources, nodeSelector and tolerations leave those of base/ and agent/ as they are.
controller:
  replicas: 2
  resources: {}
  nodeSelector: {}
  tolerations: []

# Local volumes, with their CSI driver and StorageClasses. The agent is the only privileged part.
agent:
  enabled: true
  # The folder on each node that holds the pools. Empty for /var/lib/decant.
  poolsPath: ""
  # The kubelet's --root-dir, in which the CSI driver is served. Empty for /var/lib/kubelet.
  kubeletPath: ""
  resources: {}
  nodeSelector: {}
  tolerations: []

networkPolicies:
  enabled: true

# Scraping, alerts and a dashboard. They need the Prometheus Operator.
monitoring:
  enabled: false
