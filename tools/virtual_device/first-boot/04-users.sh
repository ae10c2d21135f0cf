useradd --groups camera-stream member
useradd outsider
says 'camera +ok' camera-ctl status
says '"topic":"frame"' as member timeout 30 camera-ctl watch --topic frame --count 1 --json
says '"topic":"event"' as member camera-ctl replay --topic event --json
for command in status doctor; do
    refuses 'Permission denied' as member camera-ctl $command
done
refuses 'Permission denied' as member cat $settings/credentials
for command in status doctor watch 'replay --follow'; do
    refuses 'Permission denied' as outsider timeout 30 camera-ctl $command
done
