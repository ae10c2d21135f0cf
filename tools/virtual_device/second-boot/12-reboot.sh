systemctl is-active camera-daemon
camera_is 'lost, camera down'
plug_in
camera_is running
says "$(cat journal-id)" camera-ctl status --json
says '"source_state":"running"' mosquitto_sub -h 127.0.0.1 -t 'camera/+/health' -R -C 3 -W 60
