refuses '' command -v c++
tar -xf /results/bundle.tar.gz
[ -z "$(find camera-daemon ! -user root)" ]
camera-daemon/deploy/install
systemctl is-enabled camera-daemon
refuses disabled systemctl is-enabled camera-forward
camera_is 'lost, camera down'
eventually says $'\n/dev/video0: No such file' log
