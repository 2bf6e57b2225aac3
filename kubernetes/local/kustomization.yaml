# Decant from the image that ./dev image writes, for a cluster that has it loaded.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - ../agent
replicas:
  - {name: decant-controller, count: 1}
images:
  - name: decant
    newName: localhost/decant
    newTag: dev
