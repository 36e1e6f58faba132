# Prometheus alert rules for sagadsl. monitoring.md has the set-up, and runbook.md a section for each alert.
# Every worker reports the gauges of its whole store, so they are combined with max, never with sum.
groups:
  - name: sagadsl
    rules:
      - alert: SagaNeedsAttention
        expr: max by (job) (saga_attention) > 0
        for: 1m
        labels:
          severity: page
        annotations:
          summary: "{{ $value }} transaction(s) wait for a person"
          description: "Run: sagadsl list --attention"

      - alert: SagaCompensationStuck
        expr: max by (job) (saga_compensating_age_seconds) > 600
        for: 1m
        labels:
          severity: page
        annotations:
          summary: "A rollback has been going on for {{ $value | humanizeDuration }}"
          description: "Run: sagadsl list --status compensating"

      - alert: SagaCompensationsFailing
        expr: >
          sum by (saga_name, saga_step_name) (rate(saga_compensation_attempts_total{saga_outcome="failed"}[5m]))
          / sum by (saga_name, saga_step_name) (rate(saga_compensation_attempts_total[5m])) > 0.5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Most attempts to undo {{ $labels.saga_name }}.{{ $labels.saga_step_name }} fail"
          description: "Check the service that the compensation calls, before transactions give up."

      - alert: SagaQueueOld
        expr: max by (job) (saga_queue_age_seconds) > 120
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Submitted work has been due for {{ $value | humanizeDuration }}, and no worker has taken it"
          description: "Run: sagadsl list --status queued,suspended"

      - alert: SagaMessageUnreceived
        expr: max by (job) (saga_unreceived) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} message(s) were accepted and never received, and may need a refund"
          description: "Run: sagadsl list --attention"

      - alert: SagaWorkerAbsent
        expr: absent(saga_unfinished)
        for: 5m
        labels:
          severity: page
        annotations:
          summary: "No worker reports, so nothing recovers crashed transactions"
          description: "Check that sagadsl worker runs, and can reach its store and its metrics endpoint."
