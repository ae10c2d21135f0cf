# The session keeps what arrives between the two calls.
receive() { mosquitto_sub -h 127.0.0.1 -c -i checks -q 1 -t 'camera/+/event' "$@"; }
receive -E
echo "OPTIONS=--from ipc://$state/stream.sock --to mqtt://127.0.0.1" >/etc/camera-forward/options
systemctl enable --now camera-forward
says 'camera_condition' receive -C 1 -W 60
says '"source_state":"running"' mosquitto_sub -h 127.0.0.1 -t 'camera/+/health' -C 1 -W 60
says '^0$' systemctl show --value -p NRestarts camera-forward
