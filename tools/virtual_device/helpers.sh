# What every check can use.
unset BASH_ENV
settings=/etc/camera-daemon state=/var/lib/camera-daemon

eventually() {
    for _ in {1..30}; do
        "$@" && return
        sleep 2
    done
    false
}

# says PATTERN COMMAND...: it succeeds and prints that.
says() {
    local output
    output=$("${@:2}" 2>&1) && [[ $output =~ $1 ]]
}

# refuses PATTERN COMMAND...: it fails and prints that.
refuses() {
    local output
    ! output=$("${@:2}" 2>&1) && [[ $output =~ $1 ]]
}

as() { runuser -u "$1" -- "${@:2}"; }
property() { systemctl show --value -p "$1" camera-daemon; }
log() { journalctl --no-pager -o cat "_SYSTEMD_INVOCATION_ID=$(property InvocationID)"; }
camera_is() { eventually says "^$1" property StatusText; }
plug_in() { modprobe vivid n_devs=1 node_types=1; }

# For a later install. Compiling modules that are never imported is most of its time here.
install_again() { PIP_COMPILE=no "$1/deploy/install"; }

exec {BASH_XTRACEFD}>&2  # keeps the trace out of the output that is matched
set -eux
