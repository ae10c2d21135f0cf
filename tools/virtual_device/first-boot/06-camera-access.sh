systemctl stop camera-daemon
/opt/camera-daemon/current/bin/python /checks/pixel_formats.py
says 'ok +permissions.*ok +camera.*320x180' as camera-daemon camera-ctl doctor

trap 'chmod 660 /dev/video0' EXIT
chmod 600 /dev/video0
systemctl start camera-daemon
eventually says 'Permission denied' log
refuses 'fault +permissions.*video0' camera-ctl doctor
chmod 660 /dev/video0
camera_is running

says reloaded camera-ctl config set source /dev/v4l/by-path/platform-vivid.0-video-index0
sleep 8
camera_is running
