# For `promtool test rules`.
rule_files:
  - ../../docs/operations/alerts.yml
evaluation_interval: 1m

tests:
  - name: a healthy store, with the odd failed attempt, alerts nobody
    interval: 1m
    input_series:
      - { series: 'saga_attention{job="shop", instance="a"}', values: 0x20 }
      - { series: 'saga_unfinished{job="shop", instance="a"}', values: 3x20 }
      - { series: 'saga_compensating_age_seconds{job="shop", instance="a"}', values: 45x20 }
      - { series: 'saga_queue_age_seconds{job="shop", instance="a"}', values: 0x5 200 260 0x12 }
      - { series: 'saga_unreceived{job="shop", instance="a"}', values: 0x20 }
      - series: 'saga_compensation_attempts_total{saga_name="Order", saga_step_name="charge", saga_outcome="failed"}'
        values: 0+1x20
      - series: 'saga_compensation_attempts_total{saga_name="Order", saga_step_name="charge", saga_outcome="compensated"}'
        values: 0+9x20
    promql_expr_test:
      - { expr: ALERTS, eval_time: 20m, exp_samples: [] }

  - name: two workers that see the same 200 transactions page once, until those are dealt with
    interval: 1m
    input_series:
      - { series: 'saga_attention{job="shop", instance="a"}', values: 0 200 200 200 0 }
      - { series: 'saga_attention{job="shop", instance="b"}', values: 0 200 200 200 0 }
    alert_rule_test:
      - alertname: SagaNeedsAttention
        eval_time: 3m
        exp_alerts:
          - exp_labels: { job: shop, severity: page }
            exp_annotations:
              summary: 200 transaction(s) wait for a person
              description: "Run: sagadsl list --attention"
      - { alertname: SagaNeedsAttention, eval_time: 4m, exp_alerts: [] }

  - name: a rollback pages once it is older than ten minutes
    interval: 1m
    input_series:
      - { series: 'saga_compensating_age_seconds{job="shop", instance="a"}', values: 0+60x15 }
    alert_rule_test:
      - { alertname: SagaCompensationStuck, eval_time: 10m, exp_alerts: [] }
      - alertname: SagaCompensationStuck
        eval_time: 12m
        exp_alerts:
          - exp_labels: { job: shop, severity: page }
            exp_annotations:
              summary: A rollback has been going on for 12m 0s
              description: "Run: sagadsl list --status compensating"

  - name: a compensation that never succeeds is named, and its healthy neighbour is not
    interval: 1m
    input_series:
      - series: 'saga_compensation_attempts_total{saga_name="Order", saga_step_name="charge", saga_outcome="failed", error_type="ConnectionError"}'
        values: 0+5x15
      - series: 'saga_compensation_attempts_total{saga_name="Order", saga_step_name="reserve", saga_outcome="compensated"}'
        values: 0+50x15
    alert_rule_test:
      - alertname: SagaCompensationsFailing
        eval_time: 10m
        exp_alerts:
          - exp_labels: { saga_name: Order, saga_step_name: charge, severity: warning }
            exp_annotations:
              summary: Most attempts to undo Order.charge fail
              description: Check the service that the compensation calls, before transactions give up.

  - name: a queue that grows old warns before its transactions are overdue
    interval: 1m
    input_series:
      - { series: 'saga_queue_age_seconds{job="shop", instance="a"}', values: 0+60x15 }
    alert_rule_test:
      - { alertname: SagaQueueOld, eval_time: 7m, exp_alerts: [] }
      - alertname: SagaQueueOld
        eval_time: 9m
        exp_alerts:
          - exp_labels: { job: shop, severity: warning }
            exp_annotations:
              summary: Submitted work has been due for 9m 0s, and no worker has taken it
              description: "Run: sagadsl list --status queued,suspended"

  - name: an unreceived message is named until it is closed
    interval: 1m
    input_series:
      - { series: 'saga_unreceived{job="shop", instance="a"}', values: 0 1 1 1 0 }
    alert_rule_test:
      - alertname: SagaMessageUnreceived
        eval_time: 3m
        exp_alerts:
          - exp_labels: { job: shop, severity: warning }
            exp_annotations:
              summary: 1 message(s) were accepted and never received, and may need a refund
              description: "Run: sagadsl list --attention"
      - { alertname: SagaMessageUnreceived, eval_time: 4m, exp_alerts: [] }

  - name: the silence of the last worker pages
    interval: 1m
    input_series:
      - { series: 'saga_unfinished{job="shop", instance="a"}', values: 0 0 stale }
      - { series: 'saga_unfinished{job="shop", instance="b"}', values: 0x9 stale }
    alert_rule_test:
      - { alertname: SagaWorkerAbsent, eval_time: 9m, exp_alerts: [] }
      - alertname: SagaWorkerAbsent
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations:
              summary: No worker reports, so nothing recovers crashed transactions
              description: Check that sagadsl worker runs, and can reach its store and its metrics endpoint.
