# A camera that notes each request, and turns it down.
cat >camera.sh <<'END'
sed '/^\r$/q' >>/root/requests
printf 'HTTP/1.0 401 Unauthorized\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n'
END
systemd-run --unit camera systemd-socket-activate --listen 127.0.0.1:8080 --accept --inetd sh /root/camera.sh
cp -p $settings/config.toml before.toml
trap 'cp -p before.toml $settings/config.toml; systemctl revert camera-daemon
      systemctl stop camera; systemctl restart camera-daemon' EXIT
is_sent() { eventually grep "$(printf %s "$1" | base64)" requests; }

echo admin:first-secret >$settings/credentials
camera-ctl config set source=http://127.0.0.1:8080/video video.credentials=$settings/credentials
is_sent admin:first-secret

install -m 600 <(echo admin:second-secret) login
mkdir /etc/systemd/system/camera-daemon.service.d
printf '[Service]\nLoadCredential=camera:/root/login\n' >/etc/systemd/system/camera-daemon.service.d/login.conf
camera-ctl config unset video.credentials
systemctl daemon-reload
systemctl restart camera-daemon
is_sent admin:second-secret
systemctl reload camera-daemon

{ camera-ctl status && journalctl; } >shown
refuses '' grep -e first-secret -e second-secret shown
