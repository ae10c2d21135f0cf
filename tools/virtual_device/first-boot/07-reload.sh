pid=$(property MainPID)
revision() { camera-ctl status --json | jq -r .health.config_revision; }
before=$(revision)
sed -i 's/^# \(lines = \)/\1/' $settings/config.toml
systemctl reload camera-daemon
after=$(revision)
[ "$after" != "$before" ]

echo 'colour = "red"' >>$settings/config.toml
refuses '' systemctl reload camera-daemon
sed -i /^colour/d $settings/config.toml
eventually says 'nothing has changed.*colour' log
[ "$(revision) $(property MainPID)" = "$after $pid" ]
