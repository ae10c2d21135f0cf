# The same wheel under a later version number.
cp -r camera-daemon later
python3 -m zipfile --extract later/wheels/camera_daemon-*.whl wheel
rm later/wheels/camera_daemon-*.whl
mv wheel/camera_daemon-*.dist-info wheel/camera_daemon-99.dist-info
sed -i 's/^Version: .*/Version: 99/' wheel/*.dist-info/METADATA
python3 -m zipfile --create later/wheels/camera_daemon-99-py3-none-any.whl wheel/*

systemctl stop camera-daemon
says camera_condition camera-ctl replay --topic event --json
install_again later
ls -d /opt/camera-daemon/current/lib/*/site-packages/camera_daemon-99.dist-info
[ "$(find /opt/camera-daemon -maxdepth 1 -name 'release-*' | wc -l)" = 2 ]
refuses inactive systemctl is-active camera-daemon
systemctl start camera-daemon
camera_is running
says "$(cat journal-id)" camera-ctl status --json
