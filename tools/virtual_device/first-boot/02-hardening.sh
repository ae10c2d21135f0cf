process=/proc/$(property MainPID)
[ "$(stat -c %U:%G "$process")" = camera-daemon:camera-stream ]
for line in 'NoNewPrivs:.1' 'Seccomp:.2' 'CapBnd:.0{16}'; do
    grep -E "$line" "$process/status"
done
refuses 'Read-only' touch "$process/root/etc/written"
[ "$(cat /sys/fs/cgroup/system.slice/camera-daemon.service/memory.swap.max)" = 0 ]
systemd-analyze security --threshold=20 camera-daemon
