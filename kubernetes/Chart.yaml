# This folder is also the Helm chart, so that its template can read the kustomize files.
apiVersion: v2
name: decant
description: Imports, clones and provisions volumes
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
annotations:
  artifacthub.io/license: Apache-2.0
