pid=$(property MainPID) before=$(readlink /opt/camera-daemon/current)
sha256sum $settings/{config.toml,credentials} >settings.sha256
install_again camera-daemon
[ "$(readlink /opt/camera-daemon/current)" != "$before" ]
[ -d "/opt/camera-daemon/$before" ]
[ "$(property MainPID)" != "$pid" ]
sha256sum --check settings.sha256
camera_is running
systemctl is-active camera-forward
camera-ctl status --json | jq -r .health.journal.id >journal-id
