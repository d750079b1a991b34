#!/bin/bash
# Hive runs this, and runs it again whenever it ends.
set -eu
cd "$(dirname "$0")"
# shellcheck source=config/hiveos/h-manifest.conf
. ./h-manifest.conf

mapfile -t -d '' flags <"$CUSTOM_CONFIG_FILENAME.flags"
mkdir -p "$(dirname "$CUSTOM_LOG_BASENAME")"
# Hive stops a miner with Ctrl-C, which tee must outlive to keep the last lines.
exec ./adit mine --config "$CUSTOM_CONFIG_FILENAME" "${flags[@]}" \
    > >(tee -i -a "$CUSTOM_LOG_BASENAME.log") 2>&1
