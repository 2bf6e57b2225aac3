# Every replica reports the gauges, hence max. Only the leader adds to the counters, hence sum.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: decant
spec:
  groups:
    - name: decant
      rules:
        - alert: DecantHasNoLeader
          expr: absent(decant_leader == 1)
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No replica of Decant holds the lease, so no volume is filled or provisioned.
        - alert: DecantApiErrors
          expr: >-
            sum(rate(decant_api_requests_total{code=~"0|429|5.."}[5m])) / sum(rate(decant_api_requests_total[5m])) > 0.1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The Kubernetes API fails or throttles more than a tenth of Decant's requests.
        - alert: DecantQueueBacklog
          expr: max(decant_queue_depth and decant_leader == 1) > 100
          for: 15m
          labels: {severity: warning}
          annotations:
            summary: Decant does not keep up. Give it more CPU, or raise decant.reconcile.threads.
        - alert: DecantTransfersStuck
          expr: max by (kind) (decant_transfers{state="Error"}) > 0
          for: 30m
          labels: {severity: warning}
          annotations:
            summary: "Transfers of kind {{ $labels.kind }} keep meeting errors. The status page names them."
        - alert: DecantTransfersFailed
          expr: sum by (kind) (increase(decant_transfers_ended_total{result="Failed"}[15m])) > 0
          labels: {severity: info}
          annotations:
            summary: "A transfer of kind {{ $labels.kind }} has failed for good. The status page names it."
        - alert: DecantPoolNearlyFull
          expr: min by (node, pool) (decant_pool_free_bytes / decant_pool_capacity_bytes) < 0.1
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Less than a tenth of pool {{ $labels.pool }} on {{ $labels.node }} is free."
        - alert: DecantPoolNearlyPromised
          expr: >-
            max by (node, pool) ((decant_pool_promised_bytes - decant_pool_node_copy_bytes) / decant_pool_promisable_bytes) > 0.9
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "Over nine tenths of pool {{ $labels.pool }} on {{ $labels.node }} are promised, so it will soon refuse new volumes."
        - alert: DecantAgentDown
          expr: max by (node) (decant_agent_up) == 0
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: "The agent on {{ $labels.node }} does not answer, so local volumes there are not made or deleted."
    # Under the names that routes and silences of a KubeVirt installation already know.
    - name: decant-kubevirt
      rules:
        - alert: CDINotReady
          expr: max(kubevirt_cdi_cr_ready) == 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Decant cannot watch the cluster, or stands down because another importer runs.
        - alert: CDIDataVolumeUnusualRestartCount
          expr: max(decant_transfers_restarting) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The worker of an unfinished transfer has restarted more than three times.
        - alert: CDIDataImportCronOutdated
          expr: max(kubevirt_cdi_dataimportcron_outdated) > 0
          for: 15m
          labels: {severity: info}
          annotations:
            summary: A DataImportCron is not up to date. Its conditions say why.
        - alert: CDIStorageProfilesIncomplete
          expr: max by (storageclass) (kubevirt_cdi_storageprofile_info{complete="false"})
          for: 5m
          labels: {severity: info}
          annotations:
            summary: "Decant guesses the modes of {{ $labels.storageclass }}. Set claimPropertySets in its StorageProfile."
        - alert: CDINoDefaultStorageClass
          expr: max(kubevirt_cdi_datavolume_pending) > 0
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: DataVolumes wait for a default storage class.
        - alert: CDIMultipleDefaultVirtStorageClasses
          expr: count(max by (storageclass) (kubevirt_cdi_storageprofile_info{virtdefault="true"})) > 1
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Several storage classes are the default for virtual machines. The newest is used.
        - alert: CDIDefaultStorageClassDegraded
          expr: >-
            max by (storageclass) (kubevirt_cdi_storageprofile_info{virtdefault="true", degraded="true"})
            or (max by (storageclass) (kubevirt_cdi_storageprofile_info{default="true", degraded="true"})
            unless on () kubevirt_cdi_storageprofile_info{virtdefault="true"})
          for: 5m
          labels: {severity: info}
          annotations:
            summary: "The default class {{ $labels.storageclass }} lacks ReadWriteMany or a clone faster than copying."
