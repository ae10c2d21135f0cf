refuses '' grep sse4 /proc/cpuinfo
install_again camera-daemon
plug_in
camera_is running
says "$(cat journal-id)" camera-ctl status --json
