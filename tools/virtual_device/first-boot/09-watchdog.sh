pid=$(property MainPID)
kill -STOP "$pid"
eventually says '^1$' property NRestarts
eventually systemctl is-active camera-daemon
camera_is running
[ "$(property MainPID)" != "$pid" ]
says 'Watchdog timeout' journalctl --unit camera-daemon
