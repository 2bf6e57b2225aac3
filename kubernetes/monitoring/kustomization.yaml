# Scraping, alerts and a dashboard, for a cluster with the Prometheus Operator. See docs/reference/monitoring.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: decant
resources:
  - scrape.yaml
  - alerts.yaml
configMapGenerator:
  - name: decant-dashboard
    files: [dashboard.json]
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
