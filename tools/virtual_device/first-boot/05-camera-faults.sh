pid=$(property MainPID)
driver=/sys/bus/platform/drivers/vivid

echo vivid.0 >$driver/unbind
camera_is 'lost, camera down'
echo vivid.0 >$driver/bind
camera_is running

echo vivid.0 >$driver/unbind
eventually modprobe --remove vivid
camera_is 'lost, camera down'
plug_in
camera_is running

for fault in disconnect{,,,,} inject_fatal_streaming_error inject_v4l2_buf_flag_error; do
    v4l2-ctl --set-ctrl $fault=1
    sleep 8
    camera_is running
done

v4l2-ctl --set-ctrl percentage_of_dropped_buffers=100
camera_is 'lost, camera down'
eventually says 'it has stopped sending' log  # said only once the device has been closed
v4l2-ctl --set-ctrl percentage_of_dropped_buffers=0
camera_is running

[ "$(property MainPID)" = "$pid" ]
