says reloaded camera-ctl config set video.size=320x180 video.rate=2
plug_in
camera_is 'running, camera ok, 2 fps'
[ "$(stat -c '%G %a' /dev/video0)" = 'video 660' ]
says 320/180 v4l2-ctl --get-fmt-video
says 'ok +cpu +1 core.* with SSE4.2.*ok +camera' camera-ctl doctor
