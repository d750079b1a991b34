#!/bin/bash
# Hive runs this, and runs it again whenever it ends.
set -eu
cd "$(dirname "$0")"
# shellcheck source=config/hiveos/h-manifest.conf
. ./h-manifest.conf

mapfile -t -d '' flags <"$CUSTOM_CONFIG_FILENAME.flags"
mkdir -p "$(dirname "$CUSTOM_LOG_BASENAME")"

# Hive stops a miner with Ctrl-C or by closing its terminal. Hive's loop takes a script that then exits for one that
# crashed, and starts it again. So this script stops adit, waits for it, and dies of the same signal.
received='' miner=''
stop() {
    received=$1
    [[ -z $miner ]] || kill -TERM "$miner" 2>/dev/null || true
}
trap 'stop INT' INT
trap 'stop TERM' TERM
trap 'stop HUP' HUP

# tee outlives those signals, and the terminal, to keep the last lines.
./adit mine --config "$CUSTOM_CONFIG_FILENAME" "${flags[@]}" \
    > >(trap '' INT TERM HUP && exec tee --output-error=warn -a "$CUSTOM_LOG_BASENAME.log" 2>/dev/null) 2>&1 &
miner=$!
[[ -z $received ]] || stop "$received"

# A signal ends the wait early.
status=0
wait "$miner" || status=$?
while [[ -n $received ]] && kill -0 "$miner" 2>/dev/null; do
    wait "$miner" || true
done
if [[ -n $received ]]; then
    trap - "$received"
    kill "-$received" $$
fi
exit "$status"
