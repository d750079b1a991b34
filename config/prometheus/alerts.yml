# Alerts for a farm whose rigs are scraped by a job named adit.
groups:
  - name: adit
    rules:
      - alert: AditRigDown
        expr: up{job="adit"} == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer: the rig, its network or adit has stopped"

      - alert: AditRigIdle
        expr: adit_healthy == 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} runs but does not mine; its /healthz says why"

      - alert: AditRigRestarting
        expr: resets(adit_uptime_seconds[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting; its log names the card or the cause"

      - alert: AditOnBackupPool
        expr: adit_pool_index > 0 and adit_pool_up == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has been on a backup pool for half an hour"

      - alert: AditCardOut
        expr: adit_device_state{state=~"benched|unusable|lost"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} is {{ $labels.state }}"

      - alert: AditCardMissing
        expr: adit_device_state{state="lost"} == 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} has not come back: reboot, reseat or dismiss it"

      - alert: AditCardBelowItsTwins
        expr: adit_device_slow == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} runs at under half the speed of its model there"

      # A card is measured against its own past, so a farm may mix models. Rates of different algorithms do not
      # compare, which the label from adit_info takes care of.
      - record: instance_device_algo:adit_device_rate:mining
        expr: |
          (adit_device_rate and ignoring(state) adit_device_state{state="mining"} == 1)
            * on(job, instance) group_left(algo) adit_info

      - alert: AditCardSlow
        expr: |
          avg_over_time(instance_device_algo:adit_device_rate:mining[10m])
            < 0.8 * quantile_over_time(0.9, instance_device_algo:adit_device_rate:mining[1d])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} runs at under 80% of its usual rate"

      - alert: AditCardThrottled
        expr: avg_over_time(adit_device_throttled[15m]) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "heat or the power supply slows {{ $labels.device }} of {{ $labels.instance }}"

      - alert: AditHeatLimitUnenforced
        expr: adit_device_temperature_limit_unenforced == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} has a heat limit, but its sensor cannot be read"

      - alert: AditCardHot
        expr: adit_device_temperature_celsius >= 85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} is at {{ $value }} C"

      - alert: AditCardPausedByHeat
        expr: avg_over_time(adit_device_state{state="hot"}[30m]) > 0.1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} spends over a tenth of its time cooling"

      - alert: AditInvalidResults
        expr: increase(adit_device_invalid_total[30m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.device }} of {{ $labels.instance }} computes wrong results; lower its overclock"

      # The count keeps one unlucky share of a slow rig from firing this.
      - alert: AditSharesLost
        expr: |
          sum without(result) (increase(adit_shares_total{result!="accepted"}[30m])) >= 5
            and sum without(result) (increase(adit_shares_total{result!="accepted"}[30m]))
              > 0.05 * sum without(result) (increase(adit_shares_total[30m]))
        labels: {severity: warning}
        annotations:
          summary: "over 5% of the shares of {{ $labels.instance }} are rejected, stale or unanswered"
