camera-daemon/deploy/install --uninstall
for unit in camera-daemon camera-forward; do
    refuses inactive systemctl is-active $unit
done
[ -z "$(find /opt /usr/local/bin /etc/systemd/system -name 'camera-*')" ]
sha256sum --check settings.sha256
grep "$(cat journal-id)" $state/journal.sqlite
