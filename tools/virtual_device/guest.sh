# Runs the checks of $BOOT in the guest, in order. Each ends at its first failing command.
for check in /checks/"$BOOT"/*.sh; do
    name=$(basename "$check" .sh)
    if BASH_ENV=/checks/helpers.sh timeout 900 bash "$check" >"/results/$name.log" 2>&1; then
        touch "/results/$name.passed"
        echo "ok      $name"
    else
        echo "FAILED  $name"
    fi
    journalctl --no-pager >/results/journal.txt
done
