# Prometheus alert rules for `camera-ctl forward --metrics`, scraped as the job camera-forward.
groups:
  - name: cameras
    rules:
      - alert: ForwarderDown
        expr: up{job="camera-forward"} == 0
        for: 2m
        annotations:
          summary: The forwarder at {{ $labels.instance }} does not answer
      - alert: SensorSilent
        expr: camera_up == 0
        for: 2m
        annotations:
          summary: No health from {{ $labels.sensor }} at {{ $labels.endpoint }}
      # Darkness is left out, since most sites switch their lights off.
      - alert: CameraBlind
        expr: camera_condition{condition!~"ok|dark"} == 1
        for: 5m
        annotations:
          summary: The camera of {{ $labels.sensor }} is {{ $labels.condition }}
      - alert: SensorOverloaded
        expr: rate(camera_dropped_frames_total[5m]) > 0.25 * avg_over_time(camera_frame_rate[5m])
        for: 10m
        annotations:
          summary: Over a fifth of the frames of {{ $labels.sensor }} are dropped
      - alert: JournalNotWritten
        expr: camera_journal_writable == 0
        for: 2m
        annotations:
          summary: The disk of {{ $labels.sensor }} is full or failing
      - alert: BrokerDown
        expr: camera_forward_connected == 0
        for: 2m
        annotations:
          summary: No connection to {{ $labels.to }}
      - alert: ForwardingLate
        expr: camera_forward_lag_seconds > 300
        annotations:
          summary: Messages of {{ $labels.sensor }} are waiting for {{ $labels.to }}
      - alert: MessagesLost
        expr: increase(camera_forward_gaps_total[1h]) > 0
        annotations:
          summary: Messages of {{ $labels.sensor }} never reached {{ $labels.to }}
