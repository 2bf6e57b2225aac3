# For promtool test rules. A sample a minute; each case lists every alert that fires after 40 minutes.
rule_files: [rules.yaml]
tests:
  - name: a healthy leader, and a follower with a long queue
    interval: 1m
    input_series:
      - {series: 'decant_leader{pod="a"}', values: 1x40}
      - {series: 'decant_leader{pod="b"}', values: 0x40}
      - {series: 'decant_queue_depth{pod="a"}', values: 3x40}
      - {series: 'decant_queue_depth{pod="b"}', values: 9000x40}
      - {series: 'decant_api_requests_total{code="200"}', values: 0+10x40}
      - {series: 'decant_api_requests_total{code="409"}', values: 0+10x40}
      - {series: 'decant_transfers{kind="import",state="Error"}', values: 0x20 1x20}
      - {series: 'decant_transfers_ended_total{kind="clone",result="Failed"}', values: 4x40}
      - {series: 'decant_transfers_restarting', values: 0x40}
      - {series: 'decant_pool_free_bytes{node="n",pool="p"}', values: 11x40}
      - {series: 'decant_pool_capacity_bytes{node="n",pool="p"}', values: 100x40}
      - {series: 'decant_pool_promised_bytes{node="n",pool="p"}', values: 190x40}
      - {series: 'decant_pool_node_copy_bytes{node="n",pool="p"}', values: 20x40}
      - {series: 'decant_pool_promisable_bytes{node="n",pool="p"}', values: 200x40}
      - {series: 'decant_agent_up{node="n"}', values: 1x40}
      - {series: 'kubevirt_cdi_cr_ready', values: 1x40}
      - {series: 'kubevirt_cdi_datavolume_pending', values: 0x40}
      - {series: 'kubevirt_cdi_dataimportcron_outdated', values: 0x30 1x10}
      - {series: 'kubevirt_cdi_storageprofile_info{pod="a",storageclass="x",virtdefault="true",degraded="false"}', values: 1x40}
      - {series: 'kubevirt_cdi_storageprofile_info{pod="b",storageclass="x",virtdefault="true",degraded="false"}', values: 1x40}
      - {series: 'kubevirt_cdi_storageprofile_info{pod="a",storageclass="y",default="true",degraded="true"}', values: 1x40}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 40m, exp_samples: []}
  - name: no replica at all
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="DecantHasNoLeader"}', value: 1}
  - name: every other fault
    interval: 1m
    input_series:
      - {series: 'decant_leader{pod="a"}', values: 1x40}
      - {series: 'decant_queue_depth{pod="a"}', values: 500x40}
      - {series: 'decant_api_requests_total{code="200"}', values: 0+10x40}
      - {series: 'decant_api_requests_total{code="429"}', values: 0+2x40}
      - {series: 'decant_transfers{kind="import",state="Error"}', values: 1x40}
      - {series: 'decant_transfers_ended_total{kind="clone",result="Failed"}', values: 0x35 1x5}
      - {series: 'decant_transfers_restarting', values: 1x40}
      - {series: 'decant_pool_free_bytes{node="n",pool="p"}', values: 9x40}
      - {series: 'decant_pool_capacity_bytes{node="n",pool="p"}', values: 100x40}
      - {series: 'decant_pool_promised_bytes{node="n",pool="p"}', values: 190x40}
      - {series: 'decant_pool_node_copy_bytes{node="n",pool="p"}', values: 5x40}
      - {series: 'decant_pool_promisable_bytes{node="n",pool="p"}', values: 200x40}
      - {series: 'decant_agent_up{node="n"}', values: 0x40}
      - {series: 'kubevirt_cdi_cr_ready', values: 0x40}
      - {series: 'kubevirt_cdi_datavolume_pending', values: 2x40}
      - {series: 'kubevirt_cdi_dataimportcron_outdated', values: 1x40}
      - {series: 'kubevirt_cdi_storageprofile_info{storageclass="x",virtdefault="true",degraded="true"}', values: 1x40}
      - {series: 'kubevirt_cdi_storageprofile_info{storageclass="y",virtdefault="true",complete="false"}', values: 1x40}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="DecantApiErrors"}', value: 1}
          - {labels: '{alertname="DecantQueueBacklog"}', value: 1}
          - {labels: '{alertname="DecantTransfersStuck"}', value: 1}
          - {labels: '{alertname="DecantTransfersFailed"}', value: 1}
          - {labels: '{alertname="DecantPoolNearlyFull"}', value: 1}
          - {labels: '{alertname="DecantPoolNearlyPromised"}', value: 1}
          - {labels: '{alertname="DecantAgentDown"}', value: 1}
          - {labels: '{alertname="CDINotReady"}', value: 1}
          - {labels: '{alertname="CDIDataImportCronOutdated"}', value: 1}
          - {labels: '{alertname="CDIDataVolumeUnusualRestartCount"}', value: 1}
          - {labels: '{alertname="CDIStorageProfilesIncomplete"}', value: 1}
          - {labels: '{alertname="CDINoDefaultStorageClass"}', value: 1}
          - {labels: '{alertname="CDIMultipleDefaultVirtStorageClasses"}', value: 1}
          - {labels: '{alertname="CDIDefaultStorageClassDegraded"}', value: 1}
