#!/bin/sh
# user_manager.sh FOLDER SCRIPT: runs SCRIPT beside a private `systemd --user`, whose units are in
# FOLDER/units. Namespaces keep it from the machine's own services. Needs root.
set -eu
if [ "${INSIDE:-}" != yes ]; then
    group=$(findmnt -nft cgroup2 -o TARGET)$(sed -n 's/^0:://p' /proc/self/cgroup)/camera-test-$$
    mkdir "$group"
    trap 'find "$group" -depth -type d -exec rmdir {} +' EXIT
    INSIDE=yes sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" \
        unshare --cgroup --mount --pid --net --ipc --uts --fork --kill-child --mount-proc sh "$0" "$@"
    exit
fi
mount -t tmpfs tmpfs /run
mkdir -p /run/systemd/system /run/user "$1/empty"
mount -t cgroup2 cgroup2 /sys/fs/cgroup
export HOME="$1" XDG_RUNTIME_DIR=/run/user SYSTEMD_UNIT_PATH="$1/units" XDG_CONFIG_HOME="$1/state" XDG_STATE_HOME="$1/state"
export SYSTEMD_GENERATOR_PATH="$1/empty" SYSTEMD_ENVIRONMENT_GENERATOR_PATH="$1/empty"
for target in empty basic shutdown; do printf '[Unit]\n' >"$1/units/$target.target"; done
/lib/systemd/systemd --user --unit=empty.target --log-target=console &
until systemctl --user is-active --quiet empty.target 2>/dev/null; do sleep 0.1; done
sh -eu "$2" || { systemctl --user status camera-daemon; exit 1; }
